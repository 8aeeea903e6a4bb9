const longestLine = 2000;

/**
 * Some lines of a local file, counted from 1, read as a stream and only as far as needed. A file that is not UTF-8
 * text, such as a workbook, gives none: its lines are not what the server counted.
 */
export async function readLines(file: Blob, numbers: readonly number[]): Promise<Map<number, string>> {
  const found = new Map<number, string>();
  const last = Math.max(0, ...numbers);
  const reader = file
    .stream()
    .pipeThrough(new TextDecoderStream("utf-8", { fatal: true }))
    .getReader();
  let number = 1;
  try {
    while (number <= last) {
      const { value: text } = await reader.read();
      if (text === undefined) break;
      if (text.includes("\0")) return new Map();
      for (const [i, piece] of text.split("\n").entries()) {
        if (i > 0) number++;
        if (numbers.includes(number))
          found.set(number, ((found.get(number) ?? "") + piece.replace(/\r$/, "")).slice(0, longestLine));
      }
    }
    await reader.cancel();
  } catch {
    return new Map();
  }
  return found;
}
