import createClient from "openapi-fetch";

import { currentToken, forgetToken } from "../session/token";
import { Problem } from "./problem";
import type { paths } from "./schema";
import type { Schemas } from "./types";

const jobPollMs = 1000;
const resendDelaysMs = [300, 1500];

const pause = (ms: number) => new Promise((resolve) => setTimeout(resolve, ms));

/** Not randomUUID, which a page served over plain HTTP lacks. */
export function randomHex(bytes: number): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) => byte.toString(16).padStart(2, "0")).join(
    "",
  );
}

/** A request whose answer was lost is sent again under the same key, so a write still happens once. */
async function send(request: Request): Promise<Response> {
  const token = currentToken();
  if (!request.headers.has("Authorization")) request.headers.set("Authorization", `Bearer ${token ?? ""}`);
  if (request.method === "POST") request.headers.set("Idempotency-Key", randomHex(16));
  for (let attempt = 0; ; attempt++) {
    try {
      const response = await fetch(request.clone());
      if (response.status === 401 && token !== null && token === currentToken()) forgetToken();
      return response;
    } catch (error) {
      if (request.signal.aborted) throw error;
      const delayMs = resendDelaysMs[attempt];
      if (delayMs === undefined) throw new Problem(0);
      await pause(delayMs);
    }
  }
}

/** Long work answers 202 with an address to ask again, which callers need not know. */
async function sendAndAwaitJob(request: Request): Promise<Response> {
  let response = await send(request);
  while (response.status === 202) {
    const { result } = (await response.json()) as Schemas["Accepted"];
    await pause(jobPollMs);
    response = await send(new Request(result, { signal: request.signal }));
  }
  return response;
}

export const api = createClient<paths, "application/json">({ fetch: sendAndAwaitJob });

export interface Reply<Data> {
  data?: Data;
  error?: unknown;
  response: Response;
}

/** The data of a call on `api`. Throws its Problem. */
export async function answer<Data>(call: Promise<Reply<Data>>) {
  const { data, error, response } = await call;
  if (!response.ok) throw new Problem(response.status, error);
  return data as Exclude<Data, undefined | { result: unknown; job: number }>;
}

/** Options that make a file the request's body. The browser streams it from disk. */
export function upload(file: File) {
  return {
    // OpenAPI describes bytes as a string.
    body: "",
    bodySerializer: () => file,
    headers: { "Content-Type": "application/octet-stream" },
  };
}
