import type { RowOf } from "../../api/types";
import { chartPosition, isZero } from "../../format/amount";
import { useMessages, useTerm, wordingOf } from "../../i18n/preferences";
import { Card } from "../../ui/layout";
import { SimpleTable } from "../../ui/SimpleTable";
import { Amount, Count } from "../../ui/values";
import classes from "./MonthEnd.module.css";

type Line = RowOf<"/v1/reports/month-end">;

const totalLines = [
  "platform_total",
  "counterparty_total",
  "net_due",
  "left_at_provider",
  "ledger_opening",
  "ledger_closing",
];
/** Those that should be zero. */
export const residualLines = ["unexplained", "not_in_the_ledger"];

const isTotal = (line: Line) => totalLines.includes(line.line);

/** Where each step of a leg begins and ends, in percent. The scale spans the steps alone: the totals would dwarf them. */
function waterfall(lines: Line[]): Map<Line, { from: number; to: number }> {
  let level = 0;
  const steps = lines
    .filter((line) => !isTotal(line))
    .map((line) => ({ line, from: level, to: (level += chartPosition(line.amount)) }));
  const low = Math.min(0, ...steps.map((step) => step.to));
  const span = Math.max(0, ...steps.map((step) => step.to)) - low || 1;
  return new Map(
    steps.map(({ line, from, to }) => [line, { from: ((from - low) / span) * 100, to: ((to - low) / span) * 100 }]),
  );
}

/** One section of the report, such as "leg channel", in one currency. */
export function Bridge({ section, lines }: { section: string; lines: Line[] }) {
  const t = useMessages();
  const term = useTerm();
  const [, sort, name = section] = /^(leg|provider) (.*)$/.exec(section) ?? [];
  const steps = sort === "leg" ? waterfall(lines) : undefined;
  const title = sort === "leg" ? t.monthEnd.leg(name) : t.monthEnd.provider(name);

  const cause = (line: Line) => {
    // A line of the ledger goes on to name the entries' kind.
    const [word, ...kind] = line.line.split(" ");
    return (
      <span className={isTotal(line) ? classes.total : classes.step}>
        {[wordingOf(t.monthEnd.lines, term(word)), ...kind].join(" ")}
      </span>
    );
  };
  const bar = (line: Line) => {
    const step = steps?.get(line);
    return (
      step && (
        <div className={classes.track} aria-hidden>
          {!isZero(line.amount) && (
            <div
              data-falls={step.to < step.from}
              style={{ left: `${Math.min(step.from, step.to)}%`, width: `${Math.abs(step.to - step.from)}%` }}
            />
          )}
        </div>
      )
    );
  };
  const amount = (line: Line) => (
    <span
      className={
        isTotal(line)
          ? classes.total
          : residualLines.includes(line.line) && !isZero(line.amount)
            ? classes.residual
            : undefined
      }
    >
      <Amount value={line.amount} signed={!isTotal(line)} />
    </span>
  );
  return (
    <Card title={title} note={lines[0]?.currency}>
      <SimpleTable
        label={title}
        rows={lines}
        columns={[
          { title: "", cell: cause },
          { title: "", cell: bar },
          { field: "rows", cell: ({ rows }) => rows !== null && <Count value={rows} /> },
          { field: "amount", cell: amount },
        ]}
      />
    </Card>
  );
}
