import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";

import { answer, api } from "../api/client";
import { Loaded } from "../ui/states";
import { SignIn } from "./SignIn";
import { useToken } from "./token";
import { UserContext } from "./user";

function WithUser({ children }: { children: ReactNode }) {
  const user = useQuery({ queryKey: ["me"], queryFn: () => answer(api.GET("/v1/me")) });
  return <Loaded query={user}>{(me) => <UserContext value={me}>{children}</UserContext>}</Loaded>;
}

/** Signing in leaves the address alone, so a shared link opens where it points. */
export function RequireUser({ children }: { children: ReactNode }) {
  return useToken() === null ? <SignIn /> : <WithUser>{children}</WithUser>;
}
