import { useState } from "react";

import type { Schemas } from "../../api/types";
import type { RowSelection } from "../../ui/VirtualTable";

type Break = Schemas["Break"];

interface Chosen {
  /** The filter under which they were chosen. Under another, nothing is: no one should act on rows out of sight. */
  filterKey: string;
  breaks: ReadonlyMap<Break["id"], Break>;
  /** All that the filter finds, including those that were never fetched. */
  isEverything?: boolean;
}

export function useBreakSelection(filterKey: string, fetched: readonly Break[], hasMore: boolean) {
  const nothing: Chosen = { filterKey, breaks: new Map() };
  const [chosen, choose] = useState(nothing);
  if (chosen.filterKey !== filterKey) choose(nothing);
  const { breaks, isEverything = false } = chosen;

  const set = (rows: readonly Break[], isSelected: boolean) => {
    const next = new Map(isEverything ? fetched.map((row) => [row.id, row]) : breaks);
    for (const row of rows) {
      if (isSelected) next.set(row.id, row);
      else next.delete(row.id);
    }
    choose({ filterKey, breaks: next });
  };
  const clear = () => choose(nothing);
  const extent =
    isEverything || (!hasMore && breaks.size >= fetched.length) ? "all" : breaks.size > 0 ? "some" : "none";
  const selectAll = () => (hasMore ? choose({ ...nothing, isEverything: true }) : set(fetched, true));
  const rows: RowSelection<Break> = {
    has: (row) => isEverything || breaks.has(row.id),
    set,
    extent,
    toggleAll: extent === "none" ? selectAll : clear,
  };
  return { rows, breaks: [...breaks.values()], isEverything, clear };
}
