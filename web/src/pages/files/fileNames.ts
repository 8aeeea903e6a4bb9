// What a file's name tells.

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf("/") + 1);
}

export function dayInName(name: string): string | undefined {
  const day = /(?<!\d)(20\d\d)-?(\d\d)-?(\d\d)(?!\d)/.exec(name)?.slice(1).join("-");
  return day && !isNaN(Date.parse(day)) ? day : undefined;
}

/** The longest that fits, since one source's name may be part of another's. */
export function sourceInName(name: string, sources: string[]): string | undefined {
  return sources
    .toSorted((a, b) => b.length - a.length)
    .find((source) => name.toLowerCase().includes(source.toLowerCase()));
}
