// Files of payments in the demo's layouts.
import type { Book } from "./fixtures";

export interface Payment {
  name: string;
  amount: string;
  /** What the provider reports, where that is something else. */
  atProvider?: string;
}

const layouts = {
  platform: { header: "txn_id,order_id", keys: (name: string) => `TX-${name},ORD-${name}` },
  channel: { header: "order_id", keys: (name: string) => `ORD-${name}` },
  provider: { header: "txn_id", keys: (name: string) => `TX-${name}` },
};

type Source = keyof typeof layouts;

export function fileOf(source: Source, day: string, payments: Payment[]): string {
  const { header, keys } = layouts[source];
  const isProvider = source === "provider";
  const rows = payments.map(
    ({ name, amount, atProvider = amount }) =>
      `${keys(name)},${isProvider ? atProvider : amount},USD,success,${day}T12:00:00Z${isProvider ? `,PO-${day}` : ""}\n`,
  );
  return `${header},amount,currency,status,time${isProvider ? ",batch" : ""}\n${rows.join("")}`;
}

export async function addFiles(
  book: Book,
  day: string,
  payments: Payment[],
  sources: Source[] = ["platform", "channel", "provider"],
) {
  for (const source of sources)
    await book.post(`/v1/files?source=${source}&day=${day}&filename=${source}.csv`, fileOf(source, day, payments));
}
