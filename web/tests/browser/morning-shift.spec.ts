import { addDays } from "../../src/format/time";
import { chooseFile, expect, panelOf, rowsOf, submitDialog, test } from "../support/fixtures";
import { addFiles, fileOf } from "../support/payments";

test("upload, find a break, propose, approve as a second user, undo", async ({
  page,
  book,
  demo,
  signIn,
  expectedErrors,
}) => {
  const day = addDays(demo.day, 1);
  const payments = [
    { name: "even", amount: "40.00" },
    { name: "short", amount: "1250.00", atProvider: "1205.00" },
  ];
  await addFiles(book, day, payments, ["platform", "channel"]);
  const panel = panelOf(page);
  const click = (name: string) => panel.getByRole("button", { name, exact: true }).click();
  const history = panel.getByRole("list", { name: "History" });

  await test.step("Today names the file that the day waits for", async () => {
    await signIn("operator", `/?day=${day}`);
    await expect(page.getByRole("heading", { name: "is not closed yet" })).toBeVisible();
    await page.getByRole("listitem").filter({ hasText: "provider" }).getByRole("link", { name: "Add it" }).click();
  });

  await test.step("a bad file shows its line", async () => {
    expectedErrors.push(/422.*files\/preview/);
    await chooseFile(page, "settled.csv", fileOf("provider", day, payments).replace("1205.00", "12O5.00"));
    const badRow = panel.getByRole("listitem");
    await expect(badRow).toContainText("Line 3");
    await expect(badRow.locator("code")).toContainText("TX-short,12O5.00,USD");
    await expect(badRow.locator("mark")).toHaveText("12O5.00");
    await expect(panel.getByRole("button", { name: "Add file" })).toBeHidden();
  });

  await test.step("the mended file is previewed, added and reconciled", async () => {
    await chooseFile(page, "settled.csv", fileOf("provider", day, payments));
    await expect(panel.getByRole("table", { name: "Totals" })).toContainText("1,245.00");
    await click("Add file");
    await expect(rowsOf(page, "Files")).toHaveCount(1);
    await click("Reconcile now");
    await panel.getByRole("link", { name: "See the breaks" }).click();
  });

  await test.step("the break shows three sides, with the amounts marked", async () => {
    await page.getByLabel("Exact key").fill("TX-short");
    await expect(page).toHaveURL(/key=TX-short/);
    await expect(rowsOf(page, "Breaks")).toHaveCount(1);
    await rowsOf(page, "Breaks").click();
    const sides = panel.getByRole("table", { name: "Side by side" });
    await expect(sides.locator("thead th")).toHaveText(["platform", "channel", "provider"]);
    await expect(sides.locator("mark")).toHaveText(["1,250.00", "1,205.00"]);
  });
  const breakPage = page.url();

  await test.step("the operator proposes a write-off, and cannot approve it", async () => {
    await click("Write off");
    await submitDialog(page, { Reason: "Digits swapped", ID: "short-45" });
    await expect(panel.getByRole("table", { name: "Postings" })).toContainText("−45.00 USD");
    await expect(panel).toContainText("Someone other than you must approve it");
    await expect(panel.getByRole("button", { name: "Approve" })).toBeHidden();
  });

  await test.step("the approver finds it on Today, and approves", async () => {
    await signIn("approver");
    await page.getByRole("link", { name: "Digits swapped" }).click();
    await click("Approve");
    await expect(history).toContainText("Done");
    await page.goto(breakPage);
    await expect(panel.locator("header").first()).toContainText("Written off");
  });

  await test.step("an undo needs a second user too, and opens the break again", async () => {
    await panel.getByRole("link", { name: "short-45" }).click();
    await click("Undo");
    await submitDialog(page, { Reason: "The provider will pay", ID: "short-45-back" });
    await expect(panel).toContainText("Someone other than you must approve it");
    await signIn("admin", "/corrections?id=short-45-back");
    await click("Approve");
    await expect(rowsOf(page, "Corrections").filter({ hasText: "Digits swapped" })).toContainText("Undone");
    await page.goto(breakPage);
    await expect(rowsOf(page, "Breaks")).toContainText("−45.00 USD");
  });
});
