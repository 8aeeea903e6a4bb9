import { keepPreviousData, useInfiniteQuery, type QueryKey } from "@tanstack/react-query";
import { useMemo } from "react";

const rowsPerPage = 200;

export interface Page<Row> {
  items: Row[];
  next_cursor: string | null;
}

export interface Paging {
  limit: number;
  cursor?: string;
}

/** A list that grows by a page when asked. The last list stays in view while one for a new key is on its way. */
export function usePagedList<Row>(
  queryKey: QueryKey,
  fetchPage: (paging: Paging, signal: AbortSignal) => Promise<Page<Row>>,
  refetchInterval?: number,
) {
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => fetchPage({ limit: rowsPerPage, cursor: pageParam }, signal),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: (page) => page.next_cursor ?? undefined,
    placeholderData: keepPreviousData,
    // Coming back to a list would fetch again every page that was ever scrolled through.
    gcTime: 0,
    refetchInterval,
  });
  const rows = useMemo(() => query.data?.pages.flatMap((page) => page.items), [query.data]);
  return { key: JSON.stringify(queryKey), rows, query };
}

export type PagedList<Row> = ReturnType<typeof usePagedList<Row>>;
