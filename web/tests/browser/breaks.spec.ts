import { readFileSync } from "node:fs";

import { addDays } from "../../src/format/time";
import { choose, expect, panelOf, rowsOf, submitDialog, test } from "../support/fixtures";
import { addFiles } from "../support/payments";

/** The provider reports payment N as N dollars more than the platform does. */
const overpaid = (count: number) =>
  Array.from({ length: count }, (_, i) => ({ name: String(i + 1), amount: "1.00", atProvider: `${i + 2}.00` }));

let day = "";
let theirPage = "";

test.beforeEach(async ({ book, demo }) => {
  day = addDays(demo.day, 1);
  theirPage = `/breaks?leg=provider&from=${day}&to=${day}`;
  await addFiles(book, day, overpaid(3000));
  await book.post("/v1/runs", { day });
});

test("a long list is sorted, filtered and paged by the server, and its address holds the view", async ({
  page,
  signIn,
}) => {
  await signIn("operator", theirPage);
  const rows = rowsOf(page, "Breaks");
  await expect(page.getByText("3,000 breaks")).toBeVisible();
  await choose(page, "Order", "Largest first");
  await expect(rows.first()).toContainText("+3,000.00");

  await page.getByRole("grid").hover();
  await expect(async () => {
    await page.mouse.wheel(0, 5000);
    expect(parseInt((await rows.first().getAttribute("aria-rowindex")) ?? "")).toBeGreaterThan(500);
  }).toPass({ intervals: [100] });
  expect(await rows.count()).toBeLessThan(60);

  await page.getByLabel("At least").fill("2999");
  await expect(rows).toHaveCount(2);
  await rows.last().click();
  await page.reload();
  await expect(rows).toHaveText([/TX-3000/, /TX-2999/]);
  await expect(panelOf(page).getByRole("heading", { name: "TX-2999" })).toBeVisible();

  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "CSV" }).click();
  expect(readFileSync(await (await download).path(), "utf8").match(/TX-\d+/g)).toEqual(["TX-3000", "TX-2999"]);
});

test("breaks are opened, selected and assigned by keyboard", async ({ page, signIn }) => {
  await signIn("operator", `${theirPage}&sort=smallest`);
  await expect(rowsOf(page, "Breaks").first()).toContainText("TX-1");
  const press = async (...keys: string[]) => {
    for (const key of keys) await page.keyboard.press(key);
  };
  await press("j", "Enter");
  await expect(panelOf(page)).toHaveAccessibleName("TX-1");
  await press("ArrowDown");
  await expect(panelOf(page)).toHaveAccessibleName("TX-2");
  await press("Escape", "x", "j", "x");
  await expect(panelOf(page)).toBeHidden();
  await expect(page.getByRole("toolbar")).toContainText(/2 selected.*\+5\.00 USD/);

  await press("a");
  await expect(page.getByRole("dialog").getByLabel("Assignee")).toBeFocused();
  await page.keyboard.type("desk-a");
  await press("Enter");
  await expect(rowsOf(page, "Breaks").filter({ hasText: "desk-a" })).toHaveText([/TX-2/, /TX-3/]);
  await expect(page.getByRole("toolbar")).toBeHidden();
});

test("after explaining the open break, the next is one key away", async ({ page, signIn }) => {
  await signIn("operator", `${theirPage}&sort=smallest`);
  await rowsOf(page, "Breaks").first().click();
  await expect(panelOf(page).getByRole("button", { name: "Explain" })).toBeVisible();
  await page.keyboard.press("e");
  await submitDialog(page, { Note: "A tip" });
  await expect(rowsOf(page, "Breaks").first()).toContainText("TX-2");
  await page.keyboard.press("j");
  await expect(panelOf(page)).toHaveAccessibleName("TX-2");
});

test("a decision on all that a filter finds reaches rows that were never fetched", async ({ page, signIn }) => {
  await signIn("operator", `${theirPage}&at_least=1001`);
  await page.getByLabel("Select all").click();
  await expect(page.getByRole("toolbar")).toContainText("All 2,000 selected");
  await page.getByRole("button", { name: "Explain" }).click();
  await submitDialog(page, { Note: "Test traffic" });
  await expect(page.getByText("Changed 2,000 breaks.")).toBeVisible();
  await expect(page.getByText("Nothing fits these filters")).toBeVisible();
  await page.getByLabel("At least").clear();
  await expect(page.getByText("1,000 breaks")).toBeVisible();
});
