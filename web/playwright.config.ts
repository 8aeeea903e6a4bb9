import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";

import { defineConfig } from "@playwright/test";

const browsersOnPath = (process.env.PATH ?? "")
  .split(delimiter)
  .flatMap((folder) => ["chromium", "chromium-browser", "google-chrome"].map((name) => join(folder, name)));

export default defineConfig({
  testDir: "tests",
  forbidOnly: true,
  // The browser and the server each want a core.
  workers: 1,
  timeout: 60_000,
  expect: { timeout: 15_000 },
  reporter: "list",
  use: {
    // With none on PATH, Playwright looks for its own.
    launchOptions: { executablePath: browsersOnPath.find((path) => existsSync(path)) },
    viewport: { width: 1440, height: 900 },
    locale: "en-US",
    // Far from UTC, to show that the machine's zone changes nothing.
    timezoneId: "Pacific/Honolulu",
    contextOptions: { reducedMotion: "reduce" },
    screenshot: "only-on-failure",
  },
});
