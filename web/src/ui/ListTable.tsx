import type { ReactNode } from "react";

import type { PagedList } from "../api/usePagedList";
import { ProblemNotice } from "./ProblemNotice";
import { Failure, Loading } from "./states";
import classes from "./tables.module.css";
import { VirtualTable, type TableProps } from "./VirtualTable";

/** One of the server's lists, fetched a page at a time as it is scrolled. */
export function ListTable<Row>({
  list,
  empty,
  ...table
}: TableProps<Row> & { list: PagedList<Row>; empty: ReactNode }) {
  const { rows, query } = list;
  if (!rows) return query.error ? <Failure error={query.error} retry={() => void query.refetch()} /> : <Loading />;
  if (rows.length === 0) return query.isPlaceholderData ? <Loading /> : empty;
  const fetchMore = () => {
    if (!query.isFetching && !query.isError) void query.fetchNextPage();
  };
  return (
    <div className={classes.list} aria-busy={query.isPlaceholderData} inert={query.isPlaceholderData}>
      <ProblemNotice error={query.error} retry={() => void query.refetch()} />
      <VirtualTable key={list.key} rows={rows} onNearEnd={query.hasNextPage ? fetchMore : undefined} {...table} />
    </div>
  );
}
