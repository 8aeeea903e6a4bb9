import { useQuery } from "@tanstack/react-query";

import { allRows } from "../../api/allRows";
import { answer, api } from "../../api/client";
import { useStatus } from "../../api/shared";
import { isZero } from "../../format/amount";
import { useMessages } from "../../i18n/preferences";
import { DownloadButtons } from "../../ui/DownloadButtons";
import { ChoiceFilter, MonthFilter } from "../../ui/filters";
import { Card, Page } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { SimpleTable } from "../../ui/SimpleTable";
import { Empty, Loaded } from "../../ui/states";
import { useView } from "../../ui/useView";
import { Bridge, residualLines } from "./Bridge";
import classes from "./MonthEnd.module.css";
import { MonthLock } from "./MonthLock";

function Remittance({ month, currency }: { month: string; currency: string | undefined }) {
  const t = useMessages().monthEnd;
  const query = useQuery({
    queryKey: ["remittance", month],
    queryFn: () =>
      allRows((paging) => answer(api.GET("/v1/reports/remittance", { params: { query: { month, ...paging } } }))),
    select: (rows) => rows.filter((row) => row.currency === currency),
  });
  return (
    <Card title={t.remittance} note={currency}>
      <Loaded query={query}>
        {(rows) =>
          rows.length === 0 ? (
            <Empty {...t.nothingToRemit} />
          ) : (
            <SimpleTable
              label={t.remittance}
              rows={rows}
              columns={[
                "leg",
                "brought_forward",
                "arising",
                "corrected",
                "remitted",
                "recovered",
                "carried_forward",
                "to_remit",
                "to_recover",
              ]}
            />
          )
        }
      </Loaded>
    </Card>
  );
}

function MonthEnd({ month }: { month: string }) {
  const t = useMessages();
  const [view, change] = useView<"month" | "currency">();
  const bridge = useQuery({
    queryKey: ["month end", month],
    queryFn: () =>
      allRows((paging) => answer(api.GET("/v1/reports/month-end", { params: { query: { month, ...paging } } }))),
  });
  const lines = bridge.data ?? [];
  const currencies = [...new Set(lines.map((line) => line.currency))].sort();
  const currency = currencies.find((one) => one === view.currency) ?? currencies[0];
  const sections = Map.groupBy(
    lines.filter((line) => line.currency === currency),
    (line) => line.section,
  );
  const unexplained = new Set(
    lines.filter((line) => residualLines.includes(line.line) && !isZero(line.amount)).map((line) => line.currency),
  );
  return (
    <Page
      title={t.sections.monthEnd}
      actions={
        <>
          <MonthFilter name={t.fields.month} value={month} onChange={(month) => change({ month })} />
          {currency && (
            <ChoiceFilter
              name={t.fields.currency}
              value={currency}
              choices={currencies}
              onChange={(currency) => change({ currency })}
              width={88}
              verbatim
              required
            />
          )}
          <DownloadButtons
            name={`month-end-${month}`}
            formats={["csv", "xlsx"]}
            request={(download) =>
              api.GET("/v1/reports/month-end", { params: { query: { month, download } }, parseAs: "blob" })
            }
          />
          <MonthLock month={month} />
        </>
      }
    >
      <Loaded query={bridge}>
        {() =>
          lines.length === 0 ? (
            <Empty {...t.monthEnd.none} />
          ) : (
            <>
              {unexplained.size > 0 ? (
                <Notice tone="bad">{t.monthEnd.unexplainedIn([...unexplained].join(", "))}</Notice>
              ) : (
                <Notice tone="good">{t.monthEnd.allExplained(currencies.length)}</Notice>
              )}
              <div className={classes.bridges}>
                {[...sections].map(([section, lines]) => (
                  <Bridge key={section} section={section} lines={lines} />
                ))}
              </div>
              <Remittance month={month} currency={currency} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}

export function MonthEndPage() {
  const [{ month }] = useView<"month">();
  return <Loaded query={useStatus()}>{({ day }) => <MonthEnd month={month ?? day.slice(0, 7)} />}</Loaded>;
}
