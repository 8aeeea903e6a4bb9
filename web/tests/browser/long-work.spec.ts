import { choose, chooseFile, expect, panelOf, submitDialog, test } from "../support/fixtures";

// The server then answers with a job for all but the quickest work. With no worker, nothing else wants the book's lock.
test.use({ serveOptions: [["--wait", "10ms", "--no-worker"], { scope: "test" }] });

test("a proposal that becomes a job is waited for", async ({ page, signIn }) => {
  await signIn("operator", "/corrections");
  await page.getByRole("button", { name: "Propose a correction" }).click();
  await choose(page, "Type", "Bulk");
  await chooseFile(page, "goodwill.csv", `account,amount\n${"hudson-jazz,0.01\n".repeat(200_000)}`);
  const accepted = page.waitForResponse("**/v1/proposals/bulk?*");
  await submitDialog(page, { Reason: "Goodwill" });
  expect((await accepted).status()).toBe(202);
  await expect(panelOf(page)).toContainText("200,000 entries");
  await expect(panelOf(page).getByRole("table", { name: "Totals" })).toContainText("2,000.00");
});
