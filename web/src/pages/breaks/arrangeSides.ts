// Lays a payment's records out as columns, one or more for each source, and finds those that the break is about.
import type { Answer, MaybeText, RowOf } from "../../api/types";

type Shown = Pick<Answer<"/v1/breaks/{id}">, "leg" | "rows">;
type Traced = Answer<"/v1/trace">["records"][number];
export type SideRecord = Omit<Shown["rows"][number], "side"> & Partial<Pick<Traced, "keys" | "type">>;

export interface Side {
  /** A source's name, or else one of the leg's two sides. */
  source?: MaybeText;
  side?: MaybeText;
  /** Absent where the source has no row for the payment. */
  record?: SideRecord;
  isInBreak: boolean;
}

const roleOrder = ["platform", "channel", "provider", "ledger", "bank"];
const rolesOfEveryPayment = roleOrder.slice(0, 3);
/** More records than this share a batch or a key, and are not one payment. */
const mostRecords = 8;

const isSameRow = (a: SideRecord, b: SideRecord) => a.file === b.file && a.line === b.line;

function bothSidesOf(shown: Shown): Side[] {
  return ["platform", "counterparty"].flatMap((side): Side[] => {
    const rows = shown.rows.filter((row) => row.side === side);
    return rows.length > 0 ? rows.map((record) => ({ side, record, isInBreak: true })) : [{ side, isInBreak: true }];
  });
}

export function arrangeSides(shown: Shown, records: Traced[], sources: RowOf<"/v1/sources">[]): Side[] {
  const isTraced = shown.rows.every((row) => records.some((record) => isSameRow(record, row)));
  if (!isTraced || records.length > mostRecords || sources.length === 0) return bothSidesOf(shown);
  const lacks = (side: string) => !shown.rows.some((row) => row.side === side);
  return sources
    .toSorted((a, b) => roleOrder.indexOf(a.role) - roleOrder.indexOf(b.role))
    .flatMap(({ name: source, role }): Side[] => {
      const own = records.filter((record) => record.source === source);
      if (own.length > 0)
        return own.map((record) => ({ source, record, isInBreak: shown.rows.some((row) => isSameRow(record, row)) }));
      const isInBreak = role === "platform" ? lacks("platform") : source === shown.leg && lacks("counterparty");
      // Of several providers, only one ever has a given payment.
      const isExpected =
        rolesOfEveryPayment.includes(role) && sources.filter((other) => other.role === role).length === 1;
      return isInBreak || isExpected ? [{ source, isInBreak }] : [];
    });
}
