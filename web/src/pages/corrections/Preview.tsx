import type { Schemas } from "../../api/types";
import { useMessages } from "../../i18n/preferences";
import type { Columns } from "../../ui/columns";
import { Inset, Part } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { SimpleTable } from "../../ui/SimpleTable";
import { Amount } from "../../ui/values";

type Correction = Schemas["Correction"];

function Table<Row>({
  title,
  note,
  rows,
  columns,
}: {
  title: string;
  note?: string;
  rows: Row[];
  columns: Columns<Row>;
}) {
  return (
    rows.length > 0 && (
      <Part title={title} note={note}>
        <SimpleTable label={title} rows={rows} columns={columns} />
      </Part>
    )
  );
}

/** The exact effect that an approval is bound to. */
export function Preview({ correction }: { correction: Correction }) {
  const t = useMessages().corrections;
  const { effects, goes_below, postings, largest, totals, balances, executed, statements } = correction;
  const postingColumns: Columns<Correction["postings"][number]> = [
    "account",
    { field: "amount", cell: (row) => <Amount value={row.amount} currency={row.currency} signed /> },
    { field: "booked", kind: "time" },
    "what",
  ];
  return (
    <>
      <Inset>
        {effects.length > 0 && <Notice tone="plain">{effects.map((row) => row.effect).join("\n")}</Notice>}
        {goes_below.length > 0 && (
          <Notice tone="warn" title={t.goesBelow}>
            {goes_below.map((row) => row.warning).join("\n")}
          </Notice>
        )}
      </Inset>
      <Table title={t.totals} rows={totals} columns={["currency", "credits", "debits"]} />
      <Table
        title={t.balances}
        note={executed.length > 0 ? t.asExecuted : t.asProposed}
        rows={executed.length > 0 ? executed : balances}
        columns={["account", "currency", "before", "after"]}
      />
      <Table title={t.postings} note={t.entries(correction.entries)} rows={postings} columns={postingColumns} />
      <Table title={t.largest} rows={largest} columns={postingColumns} />
      <Table
        title={t.statementsRevised}
        note={String(correction.statements_revised)}
        rows={statements}
        columns={["statement"]}
      />
    </>
  );
}
