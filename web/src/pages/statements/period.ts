import { useQuery } from "@tanstack/react-query";

import { answer, api } from "../../api/client";
import { useUser } from "../../session/user";

export const isMonth = (period: string) => period.length === "2026-04".length;

/** A period as the API's parameter. */
export const dayOrMonth = (period: string) => (isMonth(period) ? { month: period } : { day: period });

/** A merchant cannot ask which day is being closed, so theirs is that of their latest statement. */
async function merchantsLatestPeriod() {
  const account = (await answer(api.GET("/v1/accounts", { params: { query: { limit: 1 } } }))).items[0]?.id;
  if (!account) return undefined;
  return (
    await answer(api.GET("/v1/accounts/{account}/statements", { params: { path: { account }, query: { limit: 1 } } }))
  ).items[0]?.period;
}

/** The period to show when the address names none. */
export function useUsualPeriod() {
  const isStaff = useUser().may("viewer");
  return useQuery({
    queryKey: ["usual period"],
    queryFn: async () =>
      (isStaff ? (await answer(api.GET("/v1/status"))).day : await merchantsLatestPeriod()) ??
      new Date().toISOString().slice(0, 10),
    staleTime: 60_000,
  });
}
