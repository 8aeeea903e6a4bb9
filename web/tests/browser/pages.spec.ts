import { readFileSync } from "node:fs";
import { join } from "node:path";

import { addDays } from "../../src/format/time";
import { examples } from "../../src/pages/sql/examples";
import { choose, chooseFile, expect, panelOf, rowsOf, submitDialog, test } from "../support/fixtures";

test("Today shows a closed day, in the chosen zone and language", async ({ page, demo, signIn }) => {
  await signIn("operator", `/?day=${demo.day}`);
  await expect(page.getByRole("heading", { name: "Friday, April 24, 2026 is closed" })).toBeVisible();
  await expect(page.getByRole("region", { name: "Match rate" })).toContainText(/9\d\.\d\d%/);
  await expect(page.getByRole("table", { name: "Money at risk" })).toContainText("USD");
  await expect(page.getByRole("table", { name: "Files" })).toContainText("Arrived");
  const tokyo = page.getByRole("row", { name: "Asia/Tokyo" });
  await expect(tokyo.locator("time")).toHaveText("2026-04-24 15:00 UTC");

  await page.getByRole("combobox", { name: "Zone for times" }).fill("Tokyo");
  await page.getByRole("option", { name: "Asia/Tokyo" }).click();
  await page.getByText("简体中文").click();
  await page.reload();
  await expect(tokyo.locator("time")).toHaveText("2026-04-25 00:00 UTC+9");
  await expect(page.getByRole("heading", { name: "2026年4月24日星期五 已日结" })).toBeVisible();
  await expect(page.locator("html")).toHaveAttribute("lang", "zh-CN");
});

test("a late entry makes a revision, and each has its PDF", async ({ page, book, demo, signIn }) => {
  const late = {
    id: "late-1",
    from: "clearing-USD",
    to: "hudson-jazz",
    amount: "7.25",
    currency: "USD",
    time: `${demo.day}T04:00:01Z`,
  };
  await book.post("/v1/transfers", late);
  await book.post("/v1/statements/runs", { day: demo.day });
  await signIn("operator", "/accounts");
  await page.getByLabel("Find an account").fill("hudson");
  await expect(rowsOf(page, "Accounts")).toHaveText([/Hudson Jazz Cellar.*\d\.\d\d USD/]);
  await rowsOf(page, "Accounts").click();
  await rowsOf(page, "Statements").filter({ hasText: demo.day }).click();
  const line = rowsOf(page, "Lines").filter({ hasText: "late-1" });
  await expect(line).toContainText(/00:00 UTC-4.*New.*\+7\.25/);

  await choose(page, "Revision", "Revision 1");
  await expect(panelOf(page)).toContainText("Revision 2 has taken the place of this one");
  await expect(rowsOf(page, "Lines").first()).toBeVisible();
  await expect(line).toBeHidden();
  const saving = page.waitForEvent("download");
  await page.getByRole("button", { name: "PDF" }).click();
  const saved = await saving;
  expect(saved.suggestedFilename()).toBe(`hudson-jazz-${demo.day}-r1.pdf`);
  expect(readFileSync(await saved.path(), "latin1")).toMatch(/^%PDF/);
});

test("a swap charge is explained", async ({ page, demo, signIn }) => {
  await signIn("operator", `/swap?day=${demo.day}`);
  await expect(rowsOf(page, "Runs").filter({ hasText: demo.day })).toContainText("Settled");
  await page.getByLabel("Position or account").fill("h1");
  await expect(rowsOf(page, "Charges")).toHaveCount(1);
  await rowsOf(page, "Charges").click();
  await expect(panelOf(page)).toContainText("0.5 lots × 100000 units");
  await expect(panelOf(page)).toContainText("= +1.02 EUR");
});

test("the month-end bridge leads from one total to the other", async ({ page, signIn }) => {
  await signIn("operator", "/month-end?month=2026-04");
  await choose(page, "Currency", "USD");
  const bridge = page.getByRole("table", { name: "Platform to bank" });
  await expect(bridge.getByRole("row", { name: "Amount differs" })).toContainText("−15.00");
  await expect(bridge.getByRole("row", { name: "Unexplained" })).toContainText("0.00");
  await expect(page.getByRole("table", { name: "To remit and recover" })).toContainText("bank");
});

test("windows are drawn from a file", async ({ page, demo, signIn }) => {
  await signIn("operator", "/windows");
  await chooseFile(page, "platform.csv", readFileSync(join(demo.files, "platform.csv"), "utf8"));
  await expect(page.getByRole("combobox", { name: "Sum column" })).toHaveValue("amount");
  await page.getByRole("combobox", { name: "Key column" }).clear();
  await page.getByRole("button", { name: "Draw" }).click();
  const bars = page.getByRole("img", { name: "A bar for each window" }).locator("g");
  await expect(bars).toHaveCount(24);
  await bars.nth(5).hover();
  await expect(page.getByRole("region", { name: "Sum" }).locator("header")).toContainText(`${demo.day} 05:00:00 UTC`);
});

test("issuing statements leaves a job", async ({ page, demo, signIn }) => {
  await signIn("operator", `/statements?period=${addDays(demo.day, -1)}`);
  await page.getByRole("button", { name: "Issue and revise" }).click();
  await expect(rowsOf(page, "Statements").filter({ hasText: "hudson-jazz" })).toBeVisible();
  await page.getByRole("link", { name: "Jobs" }).click();
  await rowsOf(page, "Jobs").filter({ hasText: "Request" }).first().click();
  await expect(panelOf(page).getByRole("list", { name: "History" })).toContainText("Done");
  await page.getByText("Schedule").click();
  await expect(rowsOf(page, "Schedule").filter({ hasText: "Africa/Cairo" })).toBeVisible();
});

test("SQL keeps every digit, runs each example, and shows a refusal", async ({ page, signIn, expectedErrors }) => {
  await signIn("operator", "/sql");
  const run = async (query: string) => {
    await page.getByLabel("Query").fill(query);
    await page.keyboard.press("Control+Enter");
  };
  await run("SELECT 12345678901234567.89 AS large");
  await expect(rowsOf(page, "Result")).toHaveText(["12,345,678,901,234,567.89"]);
  const download = page.waitForEvent("download");
  await page.getByRole("button", { name: "CSV" }).click();
  expect(readFileSync(await (await download).path(), "utf8")).toBe("large\n12345678901234567.89\n");
  for (const query of Object.values(examples)) {
    const answered = page.waitForResponse(/v1\/sql/);
    await run(query);
    expect((await answered).status(), query).toBe(200);
    await expect(rowsOf(page, "Result").first()).toBeVisible();
  }
  expectedErrors.push(/400.*v1\/sql/);
  await run("SELECT * FROM nowhere");
  await expect(page.getByRole("alert")).toContainText("nowhere");
});

test("users' text stays text", async ({ page, signIn }) => {
  const reason = '<img src="/x"><b>open</b>';
  await signIn("operator", "/corrections");
  await page.getByRole("button", { name: "Propose a correction" }).click();
  await submitDialog(page, { Account: "hudson-jazz", Amount: "2.50", Reason: reason, ID: "a/b?c #1" });
  await page.reload();
  await expect(panelOf(page)).toHaveAccessibleName("a/b?c #1");
  await expect(panelOf(page).getByRole("definition").first()).toHaveText(reason);
  await panelOf(page).getByRole("button", { name: "Withdraw" }).click();
  await submitDialog(page, {});
  await expect(rowsOf(page, "Corrections").filter({ hasText: reason })).toContainText("Withdrawn");
});
