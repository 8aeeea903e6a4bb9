// Instants arrive as RFC 3339 in UTC, with up to nine decimals. Date sees only the whole seconds.

const instantPattern = /^(\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d)(\.\d+)?Z$/;
const offsetFormats = new Map<string, Intl.DateTimeFormat>();

export type Precision = "minute" | "second" | "exact";

export interface WallTime {
  date: string;
  clock: string;
  /** Like UTC or UTC+5:30. */
  offset: string;
}

/** Undefined for a zone that the browser does not know, as its rules may be older than the server's. */
function offsetFormatOf(timeZone: string): Intl.DateTimeFormat | undefined {
  try {
    const format =
      offsetFormats.get(timeZone) ?? new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "shortOffset" });
    offsetFormats.set(timeZone, format);
    return format;
  } catch {
    return undefined;
  }
}

/** Digits beyond the precision are dropped, never rounded. */
export function wallTime(instant: string, zone: string, precision: Precision = "second"): WallTime | undefined {
  const [, seconds, fraction = ""] = instantPattern.exec(instant) ?? [];
  if (seconds === undefined) return undefined;
  const utcMs = Date.parse(`${seconds}Z`);
  const [offset = "", sign, ...fields] =
    /([+-])(\d+)(?::(\d+))?(?::(\d+))?$/.exec(offsetFormatOf(zone)?.format(utcMs) ?? "") ?? [];
  const offsetMs =
    fields.reduce<number>((sum, field: string | undefined) => sum * 60 + parseInt(field ?? "0"), 0) * 1000;
  const local = new Date(sign === "-" ? utcMs - offsetMs : utcMs + offsetMs).toISOString();
  const clock = local.slice(11, precision === "minute" ? 16 : 19) + (precision === "exact" ? fraction : "");
  return { date: local.slice(0, 10), clock, offset: offsetMs ? `UTC${offset}` : "UTC" };
}

export function nanosecondsOf(instant: string): bigint {
  const [, seconds = "", fraction = "."] = instantPattern.exec(instant) ?? [];
  return BigInt(Date.parse(`${seconds}Z`)) * 1_000_000n + BigInt(fraction.slice(1).padEnd(9, "0"));
}

export function minutesBetween(from: string, to: string): number {
  return Math.floor((Date.parse(to) - Date.parse(from)) / 60_000);
}

export function addDays(day: string, days: number): string {
  return new Date(Date.parse(day) + days * 86_400_000).toISOString().slice(0, 10);
}

/** Like Friday, April 24, 2026. */
export function formatLongDay(day: string, language: string): string {
  return new Date(day).toLocaleDateString(language, { dateStyle: "full", timeZone: "UTC" });
}

export const knownZones = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
