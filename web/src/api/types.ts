import type { components, paths } from "./schema";

export type Schemas = components["schemas"];

/** The server sends empty text where it has no value, and a record may itself be absent. */
export type MaybeText = string | null | undefined;

type JsonOf<Operation> = Operation extends { responses: { 200: { content: { "application/json": infer Body } } } }
  ? Body
  : never;

export type Answer<Path extends keyof paths, Method extends "get" | "post" = "get"> = JsonOf<paths[Path][Method]>;

export type RowOf<Path extends keyof paths> = Answer<Path> extends { items: (infer Row)[] } ? Row : never;

export type QueryOf<Path extends keyof paths, Method extends "get" | "post" = "get"> = paths[Path][Method] extends {
  parameters: { query?: infer Query };
}
  ? NonNullable<Query>
  : never;

export type BodyOf<Path extends keyof paths> = paths[Path]["post"] extends {
  requestBody?: { content: { "application/json": infer Body } };
}
  ? Body
  : unknown;
