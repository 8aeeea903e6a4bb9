import type { Schemas } from "./types";

/** A refusal or failure, as the server describes it. Status 0 means that no answer came. */
export class Problem extends Error {
  readonly code: string;
  readonly rows: NonNullable<Schemas["Problem"]["rows"]>;

  constructor(
    readonly status: number,
    body?: unknown,
  ) {
    // A proxy's error page is not problem+json.
    const described: Partial<Schemas["Problem"]> = typeof body === "object" && body !== null ? body : {};
    super(described.detail ?? (status ? `HTTP ${status}` : ""));
    this.code = described.code ?? (status ? "internal" : "unreachable");
    this.rows = described.rows ?? [];
  }

  get mayPass(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}
