import { Select } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { answer, api } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useMessages } from "../../i18n/preferences";
import { DownloadButtons } from "../../ui/DownloadButtons";
import { Facts } from "../../ui/Facts";
import { Inset, SidePanel } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { Summary } from "../../ui/Summary";
import { Amount, Time } from "../../ui/values";
import { dayOrMonth } from "./period";
import { StatementLines } from "./StatementLines";

type Statement = Schemas["StatementDocument"]["accounts"][number];

/** A document comes whole, so a larger one is left to be downloaded. */
const mostLinesShown = 50_000;

function useStatement(
  account: string,
  period: string,
  revision: number | undefined,
  { withLines = false, enabled = true } = {},
) {
  const query = { account, ...dayOrMonth(period), revision, no_lines: !withLines, format: "json" } as const;
  return useQuery({
    queryKey: ["statement", query],
    queryFn: async ({ signal }) => {
      const document = await answer(api.GET("/v1/statements/document", { params: { query }, signal }));
      return document.accounts[0] ?? null;
    },
    enabled,
  });
}

function Figures({ statement, latest }: { statement: Statement; latest: number }) {
  const t = useMessages();
  const { previous, timezone, currency } = statement;
  const bounds = (
    <>
      <Time value={statement.start} zone={timezone} precision="minute" /> –{" "}
      <Time value={statement.end} zone={timezone} precision="minute" />
    </>
  );
  return (
    <>
      <Summary
        of={statement}
        columns={[
          "opening",
          "credits",
          "debits",
          { field: "closing", cell: () => <Amount value={statement.closing} currency={currency} /> },
        ]}
      />
      <Facts of={statement} columns={["name", "timezone", { title: t.fields.period, cell: () => bounds }, "issued"]} />
      <Inset>
        {statement.revision < latest && <Notice tone="warn">{t.statements.superseded(latest)}</Notice>}
        {previous && (
          <Notice tone="active">
            {t.statements.previous(previous.revision)} <Amount value={previous.opening} /> →{" "}
            <Amount value={previous.closing} currency={currency} />
          </Notice>
        )}
      </Inset>
    </>
  );
}

interface StatementPanelProps {
  account: string;
  period: string;
  /** With none, the latest. */
  revision: number | undefined;
  onRevision: (revision: string | null) => void;
  onClose: () => void;
}

export function StatementPanel({ account, period, revision, onRevision, onClose }: StatementPanelProps) {
  const t = useMessages();
  const latest = useStatement(account, period, undefined).data?.revision ?? 0;
  const figures = useStatement(account, period, revision);
  const shown = figures.data?.revision;
  const fitsPanel = figures.data ? figures.data.count <= mostLinesShown : false;
  const lines = useStatement(account, period, shown, { withLines: true, enabled: fitsPanel });
  const revisions = Array.from({ length: latest }, (_, i) => ({
    value: String(latest - i),
    label: t.statements.revision(latest - i),
  }));
  const actions = shown !== undefined && (
    <>
      <Select
        aria-label={t.fields.revision}
        w={116}
        data={revisions}
        value={String(shown)}
        onChange={onRevision}
        allowDeselect={false}
      />
      <DownloadButtons
        name={`${account}-${period}-r${shown}`}
        formats={["pdf", "csv"]}
        request={(format) =>
          api.GET("/v1/statements/document", {
            params: { query: { account, ...dayOrMonth(period), revision: shown, format } },
            parseAs: "blob",
          })
        }
      />
    </>
  );
  return (
    <SidePanel title={account} actions={actions} onClose={onClose}>
      <Loaded query={figures}>
        {(statement) =>
          statement && (
            <>
              <Figures statement={statement} latest={latest} />
              {fitsPanel ? (
                <Loaded query={lines}>{(whole) => whole && <StatementLines statement={whole} />}</Loaded>
              ) : (
                <Inset>
                  <Notice tone="plain">{t.statements.tooLong(statement.count)}</Notice>
                </Inset>
              )}
            </>
          )
        }
      </Loaded>
    </SidePanel>
  );
}
