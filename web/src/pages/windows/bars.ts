// The geometry of the chart of windows, in percent of the plot.
import type { Schemas } from "../../api/types";
import { chartPosition } from "../../format/amount";
import { nanosecondsOf } from "../../format/time";

export type Measure = "count" | "sum";
type Window = Record<"start" | "end" | "key" | Measure, string>;

const aboutTicks = 4;

export function windowsByKey({ columns, rows }: Schemas["Table"]): Map<string, Window[]> {
  const windows = rows.map((row) => {
    const cell = (name: string) => row[columns.findIndex((column) => column.name === name)] ?? "";
    return { start: cell("start"), end: cell("end"), key: cell("key"), count: cell("count"), sum: cell("sum") };
  });
  return Map.groupBy(windows, (window) => window.key);
}

/** The least of 1, 2, 5, 10, 20 and so on, or of their fractions, that is at least this large. */
function roundStep(least: number): number {
  const magnitude = 10 ** Math.floor(Math.log10(least));
  return ([1, 2, 5].find((factor) => factor * magnitude >= least) ?? 10) * magnitude;
}

/** Bars stand at their true times, so a window with no rows leaves a gap. The windows must be in order. */
export function layOutBars(windows: Window[], measure: Measure) {
  const [first, last] = [windows[0], windows.at(-1)];
  if (!first || !last) return { bars: [], ticks: [] };
  const origin = nanosecondsOf(first.start);
  const leftOf = (instant: string) =>
    (chartPosition(nanosecondsOf(instant) - origin) / chartPosition(nanosecondsOf(last.end) - origin)) * 100;

  const values = windows.map((window) => chartPosition(window[measure]));
  const [least, most] = [Math.min(0, ...values), Math.max(0, ...values)];
  const step = roundStep(Math.max((most - least) / aboutTicks, measure === "count" || most === least ? 1 : 0));
  const lowest = Math.floor(least / step);
  const highest = Math.max(Math.ceil(most / step), lowest + 1);
  const topOf = (value: number) => ((highest - value / step) / (highest - lowest)) * 100;

  return {
    bars: windows.map((window, i) => {
      const value = values[i] ?? 0;
      const left = leftOf(window.start);
      return {
        window,
        left,
        width: leftOf(window.end) - left,
        top: topOf(Math.max(0, value)),
        height: Math.abs(topOf(value) - topOf(0)),
      };
    }),
    ticks: Array.from({ length: highest - lowest + 1 }, (_, i) => (lowest + i) * step).map((value) => ({
      value,
      top: topOf(value),
    })),
  };
}
