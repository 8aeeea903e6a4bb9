import { expect, test } from "@playwright/test";

import { formatAmount, isZero, sumAmounts } from "../../src/format/amount";
import { formatShare } from "../../src/format/count";
import { readLines } from "../../src/format/readLines";
import { addDays, nanosecondsOf, wallTime, type Precision } from "../../src/format/time";

test("an amount keeps every digit", () => {
  expect(formatAmount("92233720368547758.07")).toBe("92,233,720,368,547,758.07");
  expect(formatAmount("-1234.123456789012345678")).toBe("−1,234.123456789012345678");
  expect(formatAmount("100")).toBe("100");
  expect(formatAmount("1e21")).toBe("1e21");
});

test("only an amount that is not zero has a sign", () => {
  expect(["0.01", "0.00", "-0.00", "-0.01"].map((text) => formatAmount(text, { signed: true }))).toEqual([
    "+0.01",
    "0.00",
    "0.00",
    "−0.01",
  ]);
  expect(["0.000", "-0", "0.001"].map(isZero)).toEqual([true, true, false]);
});

test("sums are exact, at the finest scale", () => {
  expect(sumAmounts(["0.1", "0.2"])).toBe("0.3");
  expect(sumAmounts(["9007199254740993", "0.01"])).toBe("9007199254740993.01");
  expect(sumAmounts(["-0.05", "0.001"])).toBe("-0.049");
  expect(sumAmounts(["5", "-5"])).toBe("0");
  expect(sumAmounts([])).toBe("0");
});

test("a share is never rounded up", () => {
  expect(formatShare(999_999, 1_000_000)).toBe("99.99%");
  expect(formatShare(7, 7)).toBe("100.00%");
  expect(formatShare(1, 2000)).toBe("0.05%");
  expect(formatShare(0, 0)).toBe("–");
});

const shown = (instant: string, zone: string, precision?: Precision) =>
  Object.values(wallTime(instant, zone, precision) ?? {}).join(" ");

test("a time shows its offset", () => {
  expect(shown("2026-04-24T21:00:00Z", "UTC")).toBe("2026-04-24 21:00:00 UTC");
  expect(shown("2026-04-24T21:00:00Z", "Asia/Kathmandu")).toBe("2026-04-25 02:45:00 UTC+5:45");
  expect(shown("2026-01-01T01:00:00Z", "America/St_Johns")).toBe("2025-12-31 21:30:00 UTC-3:30");
  expect(shown("2026-04-24T21:00:00Z", "Not/Known")).toBe("2026-04-24 21:00:00 UTC");
});

test("the two passes of a repeated hour differ", () => {
  expect(shown("2026-11-01T05:30:00Z", "America/New_York")).toBe("2026-11-01 01:30:00 UTC-4");
  expect(shown("2026-11-01T06:30:00Z", "America/New_York")).toBe("2026-11-01 01:30:00 UTC-5");
});

test("a nanosecond before midnight stays in its day", () => {
  const instant = "2026-04-24T23:59:59.999999999Z";
  expect(shown(instant, "UTC", "exact")).toBe("2026-04-24 23:59:59.999999999 UTC");
  expect(shown(instant, "UTC", "minute")).toBe("2026-04-24 23:59 UTC");
  expect(nanosecondsOf("2026-04-25T00:00:00Z") - nanosecondsOf(instant)).toBe(1n);
  expect(addDays("2028-03-01", -1)).toBe("2028-02-29");
});

test("lines are found across chunks, and only in text", async () => {
  const long = new Blob(["a,b\r\n", "x\n".repeat(100_000), "末", "尾"]);
  expect(Object.fromEntries(await readLines(long, [1, 100_002, 100_003]))).toEqual({ 1: "a,b", 100_002: "末尾" });
  expect((await readLines(new Blob([new Uint8Array([0x50, 0x4b, 0xff, 0x0a])]), [1])).size).toBe(0);
});
