// Queries that several pages make.
import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { allRows } from "./allRows";
import { answer, api } from "./client";

const statusRefreshMs = 15_000;

/** With no day, of the one that is next to be closed. */
export function useStatus(day?: string) {
  return useQuery({
    queryKey: ["status", day],
    queryFn: () => answer(api.GET("/v1/status", { params: { query: { day } } })),
    refetchInterval: statusRefreshMs,
    placeholderData: keepPreviousData,
  });
}

export function useSources() {
  return useQuery({
    queryKey: ["sources"],
    queryFn: () => allRows((query) => answer(api.GET("/v1/sources", { params: { query } }))),
    staleTime: 60_000,
  });
}
