import { SegmentedControl } from "@mantine/core";
import { useMemo, useState } from "react";

import type { Schemas } from "../../api/types";
import { useMessages } from "../../i18n/preferences";
import { ChoiceFilter } from "../../ui/filters";
import { Card } from "../../ui/layout";
import { Amount, Time } from "../../ui/values";
import { layOutBars, windowsByKey, type Measure } from "./bars";
import classes from "./WindowChart.module.css";

const tickFormat = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 6 });

/** One key at a time, since keys are often currencies, whose sums cannot share a scale. */
export function WindowChart({ table, zone }: { table: Schemas["Table"]; zone: string }) {
  const t = useMessages();
  const byKey = useMemo(() => windowsByKey(table), [table]);
  const keys = [...byKey.keys()].sort();
  const [key, setKey] = useState(keys[0] ?? "");
  const hasSums = byKey.get(key)?.some((window) => window.sum !== "");
  const [measure, setMeasure] = useState<Measure>(hasSums ? "sum" : "count");
  const { bars, ticks } = useMemo(() => layOutBars(byKey.get(key) ?? [], measure), [byKey, key, measure]);
  const [pointedAt, pointAt] = useState<string>();
  const pointed = bars.find((bar) => bar.window.start === pointedAt);

  const marks = useMemo(
    () =>
      bars.map(({ window, left, width, top, height }) => (
        <g key={window.start} onPointerEnter={() => pointAt(window.start)}>
          <rect x={left} width={width} height={100} fill="transparent" />
          <rect className={classes.bar} x={left + width * 0.08} width={width * 0.84} y={top} height={height} />
        </g>
      )),
    [bars],
  );
  const readout = pointed ? (
    <span className={classes.readout}>
      <Time value={pointed.window.start} zone={zone} precision="exact" /> <Amount value={pointed.window[measure]} />
    </span>
  ) : (
    t.windows.pointAtBar
  );
  const choices = (
    <>
      {keys.length > 1 && (
        <ChoiceFilter
          name={t.fields.key}
          value={key}
          choices={keys.filter(Boolean)}
          onChange={(chosen) => setKey(chosen ?? "")}
          verbatim
          required={!byKey.has("")}
        />
      )}
      {hasSums && (
        <SegmentedControl
          data={(["sum", "count"] as const).map((value) => ({ value, label: t.windows.measures[value] }))}
          value={measure}
          onChange={setMeasure}
        />
      )}
    </>
  );
  return (
    <Card title={t.windows.measures[measure]} note={readout} actions={choices}>
      <figure className={classes.chart}>
        <div className={classes.plot}>
          {ticks.map(({ value, top }) => (
            <span
              key={value}
              className={classes.tick}
              style={{ top: `${top}%` }}
              data-label={tickFormat.format(value)}
            />
          ))}
          <svg
            viewBox="0 0 100 100"
            preserveAspectRatio="none"
            role="img"
            aria-label={t.windows.chart}
            onPointerLeave={() => pointAt(undefined)}
          >
            {marks}
          </svg>
        </div>
        <figcaption>
          <Time value={bars[0]?.window.start} zone={zone} precision="exact" />
          <Time value={bars.at(-1)?.window.end} zone={zone} precision="exact" />
        </figcaption>
      </figure>
    </Card>
  );
}
