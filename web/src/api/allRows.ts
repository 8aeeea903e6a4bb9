import type { Page, Paging } from "./usePagedList";

const mostPerPage = 10_000;

/** Every page of a list that is short by nature, such as a report's totals. */
export async function allRows<Row>(fetchPage: (paging: Paging) => Promise<Page<Row>>): Promise<Row[]> {
  const rows: Row[] = [];
  let cursor: string | undefined;
  do {
    const page = await fetchPage({ limit: mostPerPage, cursor });
    rows.push(...page.items);
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return rows;
}
