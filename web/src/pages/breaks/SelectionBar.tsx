// The foot of the list: what can be done with the selected breaks, or else the keys.
import { Button, Kbd } from "@mantine/core";

import { sumAmounts } from "../../format/amount";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { Amount, Muted } from "../../ui/values";
import { BreakActions } from "./BreakActions";
import classes from "./Breaks.module.css";
import type { useBreakSelection } from "./useBreakSelection";
import type { BreakFilter } from "./view";

interface SelectionBarProps {
  selection: ReturnType<typeof useBreakSelection>;
  filter: BreakFilter;
  /** How many the filter finds, once that is known. */
  found: number | undefined;
}

export function SelectionBar({ selection, filter, found }: SelectionBarProps) {
  const t = useMessages().breaks;
  const { breaks, isEverything, clear } = selection;
  const count = isEverything ? found : breaks.length;
  if (count === undefined) return null;
  // A break across two currencies has no one difference, and a net without it would mislead.
  const byCurrency = Map.groupBy(breaks.every((one) => one.difference) ? breaks : [], (one) => one.currency);
  return (
    <div className={classes.selection} role="toolbar" aria-label={t.selection}>
      <div>
        <b>{(isEverything ? t.allSelected : t.selected)(count)}</b>
        {byCurrency.size > 0 && <Muted>{t.net}</Muted>}
        {[...byCurrency].map(([currency, some]) => (
          <Amount key={currency} value={sumAmounts(some.map((one) => one.difference))} currency={currency} signed />
        ))}
        <Button variant="subtle" size="compact-sm" onClick={clear}>
          {t.deselect}
        </Button>
      </div>
      <BreakActions target={isEverything ? { filter, count } : { breaks }} onDone={clear} takesKeys />
    </div>
  );
}

export function KeyHints() {
  const { keys } = useMessages().breaks;
  const reading = { "J K": keys.move, Enter: keys.open, "/": keys.find };
  const deciding = { X: keys.select, A: keys.assign, E: keys.explain };
  return (
    <div className={classes.keys}>
      {Object.entries(useUser().may("operator") ? { ...reading, ...deciding } : reading).map(([key, meaning]) => (
        <span key={key}>
          <Kbd size="xs">{key}</Kbd> {meaning}
        </span>
      ))}
    </div>
  );
}
