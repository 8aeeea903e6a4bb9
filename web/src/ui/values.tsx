// How single values look, wherever they appear.
import type { ReactNode } from "react";

import type { MaybeText } from "../api/types";
import { formatAmount } from "../format/amount";
import { formatCount } from "../format/count";
import { wallTime, type Precision } from "../format/time";
import { usePreferences, useTerm } from "../i18n/preferences";
import classes from "./values.module.css";

export type Tone = "plain" | "good" | "warn" | "bad" | "active";

const statesByTone: [Tone, string[]][] = [
  [
    "good",
    [
      "arrived",
      "cleared",
      "closed",
      "done",
      "issued",
      "live",
      "matched",
      "ok",
      "refunded",
      "resettled",
      "settled",
      "written_off",
      "explained",
      "locked",
    ],
  ],
  ["warn", ["open", "proposed", "awaited", "waiting", "paused", "ended", "not_run"]],
  ["bad", ["missing", "failed", "dead", "rejected"]],
  ["active", ["running", "approved", "queued"]],
];

export function toneOf(state: MaybeText): Tone {
  return statesByTone.find(([, states]) => states.includes(state ?? ""))?.[0] ?? "plain";
}

export function Nothing() {
  return <span className={classes.nothing}>–</span>;
}

export function Muted({ children }: { children: ReactNode }) {
  return <span className={classes.muted}>{children}</span>;
}

export function Amount({ value, currency, signed }: { value: MaybeText; currency?: MaybeText; signed?: boolean }) {
  if (!value) return <Nothing />;
  return (
    <span className={classes.figure} title={value}>
      {formatAmount(value, { signed })}
      {currency && <span className={classes.unit}> {currency}</span>}
    </span>
  );
}

export function Count({ value }: { value: number }) {
  return <span className={classes.figure}>{formatCount(value)}</span>;
}

interface TimeProps {
  value: MaybeText;
  zone?: MaybeText;
  precision?: Precision;
  /** The date goes on a line of its own, for a narrow column. */
  stacked?: boolean;
}

/** In the user's zone unless given another. Its tooltip is the exact instant. */
export function Time({ value, zone, precision, stacked }: TimeProps) {
  const preferences = usePreferences();
  if (!value) return <Nothing />;
  const wall = wallTime(value, zone ?? preferences.zone, precision);
  if (!wall) return value;
  return (
    <time dateTime={value} title={value} className={classes.time}>
      {wall.date} {stacked && <br />}
      {wall.clock} <span className={classes.unit}>{wall.offset}</span>
    </time>
  );
}

export function Term({ value }: { value: MaybeText }) {
  return useTerm()(value);
}

export function Tag({ tone, children }: { tone: Tone; children: ReactNode }) {
  return (
    <span className={classes.tag} data-tone={tone}>
      {children}
    </span>
  );
}

export function State({ value }: { value: MaybeText }) {
  return (
    <Tag tone={toneOf(value)}>
      <Term value={value} />
    </Tag>
  );
}
