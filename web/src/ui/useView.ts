import { useSearchParams } from "react-router";

export type View<Name extends string> = Partial<Record<Name, string>>;
export type ViewChange<Name extends string> = Partial<Record<Name, string | number | null | undefined>>;

/** The page's view lives in the address, so it can be shared, reloaded and gone back to. Empty values are dropped. */
export function useView<Name extends string>() {
  const [parameters, setParameters] = useSearchParams();
  const change = (changes: ViewChange<Name>) => {
    // Read afresh, since a debounced change may come after others.
    const next = new URLSearchParams(location.search);
    for (const [name, value] of Object.entries<string | number | null | undefined>(changes)) {
      if (value === null || value === undefined || value === "") next.delete(name);
      else next.set(name, String(value));
    }
    if (next.toString() !== location.search.slice(1)) setParameters(next);
  };
  return [Object.fromEntries(parameters) as View<Name>, change] as const;
}

export function linkTo(path: string, view: ViewChange<string>): string {
  const given = Object.entries(view).flatMap(([name, value]) => (value ? [[name, String(value)]] : []));
  return `${path}?${new URLSearchParams(given).toString()}`;
}

export function idIn(text: string | undefined): number | undefined {
  return text && /^\d{1,15}$/.test(text) ? parseInt(text) : undefined;
}
