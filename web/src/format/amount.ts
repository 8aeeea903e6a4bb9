// Amounts are decimal text. They are laid out as text and added as BigInt, so no digit is ever lost.

const decimal = /^(-?)(\d+)(?:\.(\d+))?$/;

/** With thousands grouped and a true minus sign. Text that is no plain decimal comes back as it is. */
export function formatAmount(text: string, { signed = false } = {}): string {
  const [, minus, whole, fraction] = decimal.exec(text) ?? [];
  if (whole === undefined) return text;
  const sign = isZero(text) ? "" : minus ? "−" : signed ? "+" : "";
  return sign + whole.replace(/\B(?=(\d{3})+$)/g, ",") + (fraction ? `.${fraction}` : "");
}

export function isZero(amount: string): boolean {
  return !/[1-9]/.test(amount);
}

/** With as many decimals as the finest of them. */
export function sumAmounts(amounts: readonly string[]): string {
  const parts = amounts.map((amount) => amount.split("."));
  const scale = parts.reduce((finest, [, fraction = ""]) => Math.max(finest, fraction.length), 0);
  const units = parts.reduce(
    (sum, [whole = "", fraction = ""]) => sum + BigInt(whole + fraction.padEnd(scale, "0")),
    0n,
  );
  const digits = (units < 0n ? -units : units).toString().padStart(scale + 1, "0");
  const point = digits.length - scale;
  return (units < 0n ? "-" : "") + digits.slice(0, point) + (scale > 0 ? `.${digits.slice(point)}` : "");
}

/** Only for where a mark goes on a chart. Never show the result. */
export function chartPosition(value: string | bigint): number {
  // eslint-disable-next-line no-restricted-syntax -- the one place where an amount may become a number
  return Number(value);
}
