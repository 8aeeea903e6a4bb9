// The real program, on a demo book.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { resolve } from "node:path";
import { createInterface } from "node:readline";

const program = resolve(process.env.CLEARDAY_PROGRAM ?? resolve(import.meta.dirname, "../../../build/clearday"));

/** Without the variables that could point the program at someone's real book. */
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !name.startsWith("CLEARDAY_")));

export interface Demo {
  day: string;
  files: string;
  home: string;
  now: string;
  tokens: Record<"admin" | "operator" | "approver", string>;
}

export function makeDemo(folder: string): Demo {
  return JSON.parse(execFileSync(program, ["demo", "--out", folder, "--json"], { env, encoding: "utf8" })) as Demo;
}

export async function serve(home: string, now: string, options: string[]) {
  const server = spawn(
    program,
    ["serve", "--home", home, "--now", now, "--listen", "127.0.0.1:0", "--no-flight", ...options],
    {
      env,
      stdio: ["ignore", "ignore", "pipe"],
    },
  );
  const exited = once(server, "close");
  const log: string[] = [];
  const url = await new Promise<string>((listening, failed) => {
    createInterface(server.stderr).on("line", (line) => {
      log.push(line);
      if (line.includes('"listening"')) listening((JSON.parse(line) as { http: string }).http);
    });
    exited.then(() => failed(new Error(`The server ended:\n${log.join("\n")}`)), failed);
  });
  const stop = async () => {
    server.kill("SIGTERM");
    await exited;
  };
  return { url, stop };
}
