export function formatCount(count: number): string {
  return count.toLocaleString("en-US");
}

/** Rounded down, so that a day with one break in a million never reads 100%. */
export function formatShare(part: number, whole: number): string {
  if (whole === 0) return "–";
  const hundredths = (BigInt(part) * 10_000n) / BigInt(whole);
  return `${String(hundredths / 100n)}.${String(hundredths % 100n).padStart(2, "0")}%`;
}
