import { createContext, use } from "react";

import type { Answer } from "../api/types";

/** Each may do what those before it may. */
const roles = ["merchant", "viewer", "operator", "approver", "admin"] as const;
export type Role = (typeof roles)[number];

export const UserContext = createContext<Answer<"/v1/me"> | null>(null);

/** `may` only decides what to offer. The server checks every request. */
export function useUser() {
  const user = use(UserContext);
  if (!user) throw new Error("useUser needs RequireUser above it");
  const rank = roles.findIndex((role) => role === user.role);
  return { ...user, may: (least: Role) => rank >= roles.indexOf(least) };
}
