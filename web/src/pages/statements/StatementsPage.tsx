import { Button, SegmentedControl } from "@mantine/core";

import { answer, api } from "../../api/client";
import { useAction } from "../../api/useAction";
import { usePagedList } from "../../api/usePagedList";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DownloadButtons } from "../../ui/DownloadButtons";
import { DayFilter, MonthFilter } from "../../ui/filters";
import { ListWithPanel, Page } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { Empty, Loaded } from "../../ui/states";
import { idIn, useView } from "../../ui/useView";
import { Amount } from "../../ui/values";
import { dayOrMonth, isMonth, useUsualPeriod } from "./period";
import { StatementPanel } from "./StatementPanel";

function StatementsOf({ period, usualDay }: { period: string; usualDay: string }) {
  const t = useMessages();
  const user = useUser();
  const [{ account, revision }, change] = useView<"period" | "account" | "revision">();
  const query = dayOrMonth(period);
  const list = usePagedList(["statements", period], (paging, signal) =>
    answer(api.GET("/v1/statements", { params: { query: { ...query, ...paging } }, signal })),
  );
  const issue = useAction(
    () => answer(api.POST("/v1/statements/runs", { body: query })),
    (run) => t.statements.ran(run.issued, run.revised, run.waiting),
  );
  const setPeriod = (period: string | null) => change({ period, revision: null });
  const PeriodFilter = isMonth(period) ? MonthFilter : DayFilter;
  return (
    <Page
      fills
      title={t.sections.statements}
      actions={
        <>
          <SegmentedControl
            data={[
              { value: "day", label: t.fields.day },
              { value: "month", label: t.fields.month },
            ]}
            value={isMonth(period) ? "month" : "day"}
            onChange={(unit) =>
              setPeriod(
                unit === "month"
                  ? period.slice(0, 7)
                  : usualDay.startsWith(period) && !isMonth(usualDay)
                    ? usualDay
                    : `${period}-01`,
              )
            }
          />
          <PeriodFilter name={t.fields.period} value={period} onChange={setPeriod} width={104} required />
          <DownloadButtons
            name={`statements-${period}`}
            formats={["csv", "xlsx"]}
            request={(download) =>
              api.GET("/v1/statements", { params: { query: { ...query, download } }, parseAs: "blob" })
            }
          />
          {user.may("operator") && (
            <Button loading={issue.isPending} onClick={() => issue.mutate()}>
              {t.statements.issue}
            </Button>
          )}
        </>
      }
    >
      <ProblemNotice error={issue.error} />
      <ListWithPanel
        panel={
          account && (
            <StatementPanel
              account={account}
              period={period}
              revision={idIn(revision)}
              onRevision={(revision) => change({ revision })}
              onClose={() => change({ account: null, revision: null })}
            />
          )
        }
      >
        <ListTable
          label={t.sections.statements}
          list={list}
          columns={[
            { field: "account", width: 156 },
            !account && "end",
            !account && "opening",
            !account && "credits",
            !account && "debits",
            { field: "count", width: 72 },
            { field: "closing", width: 160, cell: (row) => <Amount value={row.closing} currency={row.currency} /> },
            "revision",
          ]}
          keyOf={(row) => row.account}
          openKey={account}
          onOpen={(row) => change({ account: row.account, revision: null })}
          empty={<Empty {...t.statements.noneYet} />}
        />
      </ListWithPanel>
    </Page>
  );
}

export function StatementsPage() {
  const [{ period }] = useView<"period">();
  return (
    <Loaded query={useUsualPeriod()}>{(usual) => <StatementsOf period={period ?? usual} usualDay={usual} />}</Loaded>
  );
}
