// Each test has a server of its own on a fresh copy of the demo book, and fails if its page logs an error or asks
// anything of another host.
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

import { test as base, expect, type Locator, type Page } from "@playwright/test";

import { makeDemo, serve, type Demo } from "./server";

export { expect };

export interface Book {
  url: string;
  stop: () => Promise<void>;
  /** Sets something up through the API, as the admin. Text is sent as a file. */
  post: <Result>(path: string, body: object | string) => Promise<Result>;
}

interface Fixtures {
  serveOptions: string[];
  book: Book;
  /** What a test expects the browser to log, such as a refusal's status. */
  expectedErrors: RegExp[];
  /** Opens a page, and signs in with a role of the demo or with a token. */
  signIn: (who: string, path?: string) => Promise<void>;
}

export const test = base.extend<Fixtures, { demo: Demo }>({
  demo: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern
    async ({}, provide) => {
      const folder = mkdtempSync(join(tmpdir(), "clearday-console-"));
      await provide(makeDemo(folder));
      rmSync(folder, { recursive: true });
    },
    { scope: "worker" },
  ],

  serveOptions: [[], { option: true }],

  book: async ({ demo, serveOptions }, provide, { testId }) => {
    const home = `${demo.home}-${testId}`;
    cpSync(demo.home, home, { recursive: true });
    const { url, stop } = await serve(home, demo.now, serveOptions);
    const post = async <Result>(path: string, body: object | string) => {
      const isFile = typeof body === "string";
      const response = await fetch(url + path, {
        method: "POST",
        headers: {
          Authorization: `Bearer ${demo.tokens.admin}`,
          "Content-Type": isFile ? "application/octet-stream" : "application/json",
        },
        body: isFile ? body : JSON.stringify(body),
      });
      const text = await response.text();
      expect([200, 201], `${path}: ${text}`).toContain(response.status);
      return JSON.parse(text) as Result;
    };
    await provide({ url, stop, post });
    await stop();
  },

  baseURL: ({ book }, provide) => provide(book.url),

  // eslint-disable-next-line no-empty-pattern -- as above
  expectedErrors: ({}, provide) => provide([]),

  page: async ({ page, book, expectedErrors }, provide) => {
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on(
      "console",
      (message) => message.type() === "error" && errors.push(`${message.text()} ${message.location().url}`),
    );
    page.on(
      "request",
      (request) => new URL(request.url()).origin !== book.url && errors.push(`Asked for ${request.url()}`),
    );
    await provide(page);
    expect(errors.filter((error) => !expectedErrors.some((pattern) => pattern.test(error)))).toEqual([]);
  },

  signIn: ({ page, demo }, provide) =>
    provide(async (who, path = "/") => {
      const tokens: Record<string, string> = demo.tokens;
      const signOut = page.getByRole("button", { name: "Sign out" });
      if (await signOut.isVisible()) await signOut.click();
      await page.goto(path);
      await page.getByLabel("Token", { exact: true }).fill(tokens[who] ?? who);
      await page.keyboard.press("Enter");
      await expect(signOut).toBeVisible();
    }),
});

/** The rows that a list has drawn, without its header. */
export function rowsOf(page: Page, list: string): Locator {
  return page.getByRole("grid", { name: list }).locator("tr[aria-rowindex]");
}

export function panelOf(page: Page): Locator {
  return page.getByRole("complementary");
}

export async function choose(page: Page, select: string, option: string) {
  await page.getByRole("combobox", { name: select, exact: true }).last().click();
  await page.getByRole("option", { name: option, exact: true }).click();
}

export async function chooseFile(page: Page, name: string, text: string) {
  await page.locator("input[type=file]").setInputFiles({ name, mimeType: "text/csv", buffer: Buffer.from(text) });
}

/** Fills a dialog's fields, by the start of their labels, and submits it. */
export async function submitDialog(page: Page, fields: Record<string, string>) {
  const dialog = page.getByRole("dialog");
  for (const [label, text] of Object.entries(fields))
    await dialog.getByRole("textbox", { name: new RegExp(`^${label}`) }).fill(text);
  await dialog.locator("[type=submit]").click();
  await expect(dialog).toBeHidden();
}
