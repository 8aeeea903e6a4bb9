import { useDebouncedCallback } from "@mantine/hooks";
import { useState, type KeyboardEvent } from "react";

import { useShortcuts } from "./useShortcuts";

const followDelayMs = 120;
const rowsPerJump = 20;

interface Options {
  count: number;
  isSecondary?: boolean;
  /** The row that is open beside the list, if any. -1 once it has left the list. */
  openIndex: number | undefined;
  open?: (index: number) => void;
  toggle?: (index: number) => void;
  reveal: (index: number) => void;
}

/** The keyboard's place in a list. J, K and X work from anywhere, and the other keys while the list has the focus. */
export function useRowCursor({ count, isSecondary, openIndex, open, toggle, reveal }: Options) {
  const [placed, place] = useState<number>();
  const cursor = Math.min(placed ?? openIndex ?? -1, count - 1);
  // An open panel follows the cursor once it rests, so a held key asks the server nothing.
  const follow = useDebouncedCallback((index: number) => {
    if (openIndex !== undefined) open?.(index);
  }, followDelayMs);

  const moveTo = (wanted: number) => {
    const index = Math.max(0, Math.min(count - 1, wanted));
    place(index);
    reveal(index);
    follow(index);
  };
  const atCursor = (act?: (index: number) => void) => () => {
    if (cursor >= 0) act?.(cursor);
  };
  // A row that was dealt with and has left the list has put the next one under the cursor.
  const next = openIndex === -1 && cursor >= 0 ? atCursor(open) : () => moveTo(cursor + 1);
  const previous = () => moveTo(cursor - 1);
  useShortcuts(open && !isSecondary ? { j: next, k: previous, x: atCursor(toggle) } : {});

  const keysInFocus: Record<string, () => void> = {
    ArrowDown: next,
    ArrowUp: previous,
    PageDown: () => moveTo(cursor + rowsPerJump),
    PageUp: () => moveTo(cursor - rowsPerJump),
    Home: () => moveTo(0),
    End: () => moveTo(count - 1),
    Enter: atCursor(open),
    " ": atCursor(toggle),
  };
  const onKeyDown = (event: KeyboardEvent) => {
    const act = keysInFocus[event.key];
    if (!open || !act || event.target !== event.currentTarget) return;
    event.preventDefault();
    act();
  };
  return { cursor, place, onKeyDown };
}
