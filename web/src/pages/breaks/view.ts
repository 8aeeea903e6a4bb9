// What the address of the breaks page holds. The names are those of the API's filters.
import type { QueryOf } from "../../api/types";
import type { View } from "../../ui/useView";

export const filterNames = [
  "state",
  "key",
  "leg",
  "kind",
  "currency",
  "assignee",
  "from",
  "to",
  "at_least",
  "flagged",
] as const;

export type BreaksViewName = (typeof filterNames)[number] | "sort" | "id";
export type BreakFilter = QueryOf<"/v1/breaks/count">;

export function filterOf(view: View<BreaksViewName>): BreakFilter {
  const { state = "open", key, leg, kind, currency, assignee, from, to, at_least, flagged } = view;
  return { state, key, leg, kind, currency, assignee, from, to, at_least, flagged: flagged ? true : undefined };
}
