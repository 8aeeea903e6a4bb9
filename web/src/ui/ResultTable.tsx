import type { Schemas } from "../api/types";
import { useMessages } from "../i18n/preferences";
import type { Column } from "./columns";
import { Empty } from "./states";
import { Amount, Muted, Nothing, Tag, Time } from "./values";
import { VirtualTable } from "./VirtualTable";

type Table = Schemas["Table"];
type Row = Table["rows"][number];
/** The columns that hold instants, and the zone to show each in. */
type ZonesByColumn = ReadonlyMap<string, string>;

/** The most that the server gives in one answer. */
export const mostResultRows = 10_000;

const characterWidthPx = 8.2;
const rowsMeasured = 100;

function columnOf(table: Table, index: number, zoneOf: ZonesByColumn): Column<Row> {
  const { name, type } = table.columns[index] ?? {};
  const sample = table.rows.slice(0, rowsMeasured).map((row) => row[index] ?? "");
  const longest = Math.max(6, name?.length ?? 0, ...sample.map((text) => text.length));
  const layout = { title: name ?? "", width: Math.min(480, 40 + longest * characterWidthPx) };
  if (type === "amount") return { ...layout, kind: "amount", cell: (row) => <Amount value={row[index]} /> };
  const zone = zoneOf.get(layout.title);
  if (zone)
    return {
      ...layout,
      width: layout.width + 40,
      cell: (row) => <Time value={row[index]} zone={zone} precision="exact" />,
    };
  return {
    ...layout,
    // Whole numbers may be ids or years, so they are not grouped.
    kind: type === "count" ? "count" : "text",
    cell: (row) =>
      row[index] ? (
        <span title={row[index]} style={{ fontVariantNumeric: type === "count" ? "tabular-nums" : undefined }}>
          {row[index]}
        </span>
      ) : (
        <Nothing />
      ),
  };
}

/** An answer whose columns depend on the question. */
export function ResultTable({ table, zoneOf = new Map() }: { table: Table; zoneOf?: ZonesByColumn }) {
  const t = useMessages().common;
  if (table.rows.length === 0) return <Empty {...t.noRows} />;
  return (
    <VirtualTable
      label={t.result}
      rows={table.rows}
      columns={table.columns.map((_, i) => columnOf(table, i, zoneOf))}
    />
  );
}

export function RowCount({ table }: { table: Table }) {
  const t = useMessages().common;
  return table.truncated ? (
    <Tag tone="warn">{t.truncated(table.rows.length)}</Tag>
  ) : (
    <Muted>{t.rows(table.rows.length)}</Muted>
  );
}
