import { expect, test } from "@playwright/test";

import { layOutBars } from "../../src/pages/windows/bars";

const window = (startNs: number, sum: string) => ({
  start: `2026-04-24T00:00:00.00000000${startNs}Z`,
  end: `2026-04-24T00:00:00.00000000${startNs + 1}Z`,
  key: "",
  count: "1",
  sum,
});

test("bars stand at their times, and hang below zero", () => {
  const { bars, ticks } = layOutBars([window(0, "30.00"), window(3, "-10.00")], "sum");
  expect(bars).toMatchObject([
    { left: 0, width: 25, top: 0, height: 75 },
    { left: 75, width: 25, top: 75, height: 25 },
  ]);
  expect(ticks.map((tick) => tick.value)).toEqual([-10, 0, 10, 20, 30]);
});

test("sums that are all zero still have a scale", () => {
  expect(layOutBars([window(0, "0.00")], "sum")).toMatchObject({
    bars: [{ top: 100, height: 0 }],
    ticks: [{ value: 0 }, { value: 1 }],
  });
});
