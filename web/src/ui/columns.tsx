// A column is usually just the name of a field of the API, which settles its title and how its values look.
import type { ReactNode } from "react";

import type { Messages } from "../i18n/en";
import { useMessages } from "../i18n/preferences";
import { Amount, Count, Nothing, State, Term, Time } from "./values";

type Field = keyof Messages["fields"];
type Kind = "text" | "amount" | "count" | "time" | "term" | "state";

const fieldsByKind: [Kind, Field[]][] = [
  [
    "amount",
    [
      "amount",
      "fee",
      "balance",
      "floor",
      "opening",
      "closing",
      "credits",
      "debits",
      "before",
      "after",
      "difference",
      "remaining",
      "platform_amount",
      "counterparty_amount",
      "posted",
      "accrued",
      "amount_today",
      "brought_forward",
      "arising",
      "corrected",
      "remitted",
      "recovered",
      "carried_forward",
      "to_remit",
      "to_recover",
    ],
  ],
  [
    "count",
    [
      "rows",
      "count",
      "entries",
      "positions",
      "failures",
      "days",
      "age_days",
      "revision",
      "matched",
      "broken",
      "open",
      "in_transit",
      "breaks",
    ],
  ],
  ["time", ["time", "due", "end", "ends", "proposed", "started", "settled", "issued"]],
  ["term", ["kind", "type", "side"]],
  ["state", ["state"]],
];

interface Layout {
  title?: string;
  kind?: Kind;
  /** In pixels, for a long list, which then stretches all its columns alike. */
  width?: number;
}

export type Column<Row> =
  | (keyof Row & Field)
  | (Layout & { field: keyof Row & Field; cell?: (row: Row) => ReactNode })
  | (Layout & { title: string; cell: (row: Row) => ReactNode });

/** A column that is false is left out. */
export type Columns<Row> = readonly (Column<Row> | false)[];

export interface ResolvedColumn<Row> {
  title: string;
  align: "left" | "right";
  /** Wider than asked where these rows' amounts need it: a figure must not be cut short. */
  widthFor: (rows: readonly Row[]) => number;
  cell: (row: Row) => ReactNode;
  isEmpty: (row: Row) => boolean;
}

const usualWidths: Record<Kind, number> = { text: 120, amount: 104, count: 84, time: 228, term: 140, state: 104 };

function amountWidth<Row>(rows: readonly Row[], field: keyof Row, mayHaveCurrency: boolean): number {
  const [paddingPx, currencyPx, digitPx] = [26, 36, 9.5];
  const longest = rows.reduce((most, row) => Math.max(most, typeof row[field] === "string" ? row[field].length : 0), 0);
  return paddingPx + (mayHaveCurrency ? currencyPx : 0) + longest * digitPx;
}

function show(value: unknown, kind: Kind): ReactNode {
  if (typeof value === "number") return kind === "count" ? <Count value={value} /> : value;
  if (typeof value !== "string" || value === "") return <Nothing />;
  if (kind === "amount") return <Amount value={value} />;
  if (kind === "time") return <Time value={value} />;
  if (kind === "term") return <Term value={value} />;
  if (kind === "state") return <State value={value} />;
  return <span title={value}>{value}</span>;
}

export function useColumns<Row>(columns: Columns<Row>): ResolvedColumn<Row>[] {
  const { fields } = useMessages();
  return columns.flatMap((column) => {
    if (column === false) return [];
    const given: Layout & { field?: keyof Row & Field; cell?: (row: Row) => ReactNode } =
      typeof column === "object" ? column : { field: column };
    const { field } = given;
    const kind = given.kind ?? fieldsByKind.find(([, names]) => field && names.includes(field))?.[0] ?? "text";
    return {
      title: given.title ?? (field ? fields[field] : ""),
      align: kind === "amount" || kind === "count" ? "right" : "left",
      widthFor: (rows) =>
        Math.max(
          given.width ?? usualWidths[kind],
          kind === "amount" && field ? amountWidth(rows, field, given.cell !== undefined) : 0,
        ),
      cell: given.cell ?? ((row) => show(field && row[field], kind)),
      isEmpty: (row) => field !== undefined && (row[field] ?? "") === "",
    };
  });
}
