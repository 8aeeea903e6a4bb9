import type { Schemas } from "../../api/types";
import { formatCount } from "../../format/count";
import { useMessages } from "../../i18n/preferences";
import { Part } from "../../ui/layout";
import { Empty } from "../../ui/states";
import { Amount, Muted, Tag, Time } from "../../ui/values";
import { VirtualTable } from "../../ui/VirtualTable";

type Statement = Schemas["StatementDocument"]["accounts"][number];
type Line = Statement["lines"][number];
/** A line, or one of the positions behind a swap line. */
type Row = Pick<Line, "id" | "description" | "amount"> & Partial<Line>;

export function StatementLines({ statement }: { statement: Statement }) {
  const t = useMessages();
  const rows = statement.lines.flatMap((line): Row[] => [line, ...(line.items ?? [])]);
  const what = (row: Row) => (
    <span title={[row.id, row.kind, row.reference, row.description].filter(Boolean).join("\n")}>
      {row.new && <Tag tone="active">{t.statements.newLine}</Tag>}{" "}
      {row.booked ? row.description || row.id : <Muted>{`↳ ${row.id} ${row.description}`}</Muted>}
    </span>
  );
  return (
    <Part title={t.statements.lines} note={formatCount(statement.count)} fills>
      {rows.length === 0 ? (
        <Empty {...t.statements.idle} />
      ) : (
        <VirtualTable
          label={t.statements.lines}
          rows={rows}
          columns={[
            {
              field: "booked",
              width: 216,
              cell: (row) => row.booked && <Time value={row.booked} zone={statement.timezone} precision="minute" />,
            },
            { title: t.fields.entry, width: 116, cell: what },
            { field: "amount", width: 104, cell: (row) => <Amount value={row.amount} signed /> },
            { field: "balance", width: 120, cell: (row) => row.booked && <Amount value={row.balance} /> },
          ]}
        />
      )}
    </Part>
  );
}
