import { expect, panelOf, rowsOf, test } from "../support/fixtures";

test("a wrong token is turned away, and a revoked one signs its user out", async ({
  page,
  book,
  signIn,
  expectedErrors,
}) => {
  expectedErrors.push(/401/);
  await page.goto("/");
  await page.getByLabel("Token", { exact: true }).fill("not-a-token");
  await page.getByRole("button", { name: "Sign in" }).click();
  await expect(page.getByText("This token is unknown")).toBeVisible();

  await signIn((await book.post<{ token: string }>("/v1/users", { name: "leaver", role: "viewer" })).token);
  await book.post("/v1/users/leaver/revoke", {});
  await expect(async () => {
    await page.reload();
    await expect(page.getByRole("button", { name: "Sign in" })).toBeVisible({ timeout: 1000 });
  }).toPass();
});

test("a viewer is offered no action", async ({ page, book, signIn }) => {
  await signIn((await book.post<{ token: string }>("/v1/users", { name: "auditor", role: "viewer" })).token, "/breaks");
  await rowsOf(page, "Breaks").first().click();
  await expect(panelOf(page).getByRole("table", { name: "Side by side" })).toBeVisible();
  await expect(panelOf(page).getByRole("button")).toHaveAccessibleName("Close");
  await expect(page.getByLabel("Select all")).toBeHidden();
  await page.getByRole("link", { name: "Files" }).click();
  await expect(rowsOf(page, "Files").first()).toBeVisible();
  await expect(page.locator("input[type=file]")).toHaveCount(0);
});

test("a merchant sees only their account and its statements", async ({ page, book, signIn }) => {
  await signIn(
    (await book.post<{ token: string }>("/v1/users", { name: "cellar", role: "merchant", account: "hudson-jazz" }))
      .token,
  );
  await expect(page.getByRole("navigation").getByRole("link")).toHaveText(["Accounts", "Statements"]);
  await expect(rowsOf(page, "Accounts")).toHaveText([/hudson-jazz/]);
  await page.getByRole("link", { name: "Statements" }).click();
  await expect(rowsOf(page, "Statements")).toHaveText([/hudson-jazz.*\.\d\d USD/]);
  await rowsOf(page, "Statements").click();
  await expect(panelOf(page)).toContainText("Hudson Jazz Cellar");
  await page.goto("/breaks");
  await expect(page.getByText("There is no such page")).toBeVisible();
});

test("a page says when the server has gone", async ({ page, book, signIn, expectedErrors }) => {
  expectedErrors.push(/net::ERR_/);
  await signIn("operator", "/sql");
  await book.stop();
  await page.getByRole("link", { name: "Corrections" }).click();
  await expect(page.getByRole("alert")).toContainText("The server does not answer");
  await expect(page.getByRole("button", { name: "Try again" })).toBeVisible();
});
