import type { Answer } from "../../api/types";
import { useMessages, wordingOf } from "../../i18n/preferences";
import { Inset, Part } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { SimpleTable } from "../../ui/SimpleTable";
import { Summary } from "../../ui/Summary";
import { Amount, Tag, toneOf } from "../../ui/values";

export function FilePreview({ preview }: { preview: Answer<"/v1/files/preview", "post"> }) {
  const t = useMessages().files;
  const totals = Object.entries(preview.totals).map(([currency, sums]) => ({ currency, ...sums }));
  const controls = <Tag tone={toneOf(preview.controls)}>{wordingOf(t.controls, preview.controls)}</Tag>;
  return (
    <>
      <Summary of={preview} columns={["format", "rows", { field: "controls", cell: () => controls }]} />
      <Inset>
        {preview.failed_controls.map(({ what, stated, computed }, i) => (
          <Notice key={i} tone="bad" title={what}>
            {t.controlDiffers(stated, computed)}
          </Notice>
        ))}
        {preview.notes.length > 0 && <Notice tone="plain">{preview.notes.join("\n")}</Notice>}
      </Inset>
      {preview.first_rows.length > 0 && (
        <>
          <Part title={t.firstRows}>
            <SimpleTable
              label={t.firstRows}
              rows={preview.first_rows}
              columns={[
                "line",
                "key",
                { field: "amount", cell: (row) => <Amount value={row.amount} currency={row.currency} /> },
                "status",
                "time",
              ]}
            />
          </Part>
          <Part title={t.totals}>
            <SimpleTable label={t.totals} rows={totals} columns={["currency", "credits", "debits"]} />
          </Part>
        </>
      )}
    </>
  );
}
