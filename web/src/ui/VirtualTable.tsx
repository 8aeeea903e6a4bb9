import { useVirtualizer } from "@tanstack/react-virtual";
import { useEffect, useId, useMemo, useRef } from "react";

import { useMessages } from "../i18n/preferences";
import { useColumns, type Columns } from "./columns";
import classes from "./tables.module.css";
import { useRowCursor } from "./useRowCursor";

/** tables.module.css has the same. */
const rowHeightPx = 34;
const checkboxWidthPx = 40;
const rowsAhead = 60;
/** Columns shrink to this share of their widths before the table scrolls sideways. */
const leastSqueeze = 0.9;

export interface RowSelection<Row> {
  has: (row: Row) => boolean;
  set: (rows: readonly Row[], isSelected: boolean) => void;
  extent: "none" | "some" | "all";
  toggleAll: () => void;
}

export interface TableProps<Row> {
  label: string;
  columns: Columns<Row>;
  keyOf?: (row: Row) => string | number | null;
  /** The key of what is open beside the list, which may no longer be in it. */
  openKey?: string | number;
  onOpen?: (row: Row) => void;
  selection?: RowSelection<Row>;
  /** It leaves J and K to the page's main list. */
  isSecondary?: boolean;
}

/** Draws only the rows in view, and fills the height that it is given. */
export function VirtualTable<Row>({
  label,
  rows,
  columns,
  keyOf,
  openKey,
  onOpen,
  selection,
  isSecondary,
  onNearEnd,
}: TableProps<Row> & { rows: readonly Row[]; onNearEnd?: () => void }) {
  const t = useMessages();
  const id = useId();
  const resolved = useColumns(columns).map((column) => ({ ...column, width: column.widthFor(rows) }));
  const scroller = useRef<HTMLDivElement>(null);
  const grid = useRef<HTMLTableElement>(null);
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => rowHeightPx,
    overscan: 8,
    // The header lies above the first row, and covers whichever is at the top.
    paddingStart: rowHeightPx,
    scrollPaddingStart: rowHeightPx,
  });
  const withRow = (act: (row: Row) => void) => (index: number) => {
    const row = rows[index];
    if (row !== undefined) act(row);
  };
  const openIndex = useMemo(
    () => (openKey === undefined ? undefined : rows.findIndex((row) => keyOf?.(row) === openKey)),
    [rows, keyOf, openKey],
  );
  const { cursor, place, onKeyDown } = useRowCursor({
    count: rows.length,
    isSecondary,
    openIndex,
    open: onOpen && withRow(onOpen),
    toggle: selection && withRow((row) => selection.set([row], !selection.has(row))),
    reveal: (index) => {
      grid.current?.focus({ preventScroll: true });
      virtualizer.scrollToIndex(index);
    },
  });

  const inView = virtualizer.getVirtualItems().map((item) => item.index);
  const first = inView[0] ?? 0;
  const end = first + inView.length;
  useEffect(() => {
    if (end + rowsAhead >= rows.length) onNearEnd?.();
  }, [end, rows.length, onNearEnd]);

  const fullWidth = resolved.reduce((sum, column) => sum + column.width, selection ? checkboxWidthPx : 0);
  return (
    <div ref={scroller} className={classes.scroller}>
      <table
        ref={grid}
        role="grid"
        tabIndex={0}
        aria-label={label}
        aria-rowcount={onNearEnd ? -1 : rows.length + 1}
        aria-activedescendant={inView.includes(cursor) ? `${id}-${cursor}` : undefined}
        className={`${classes.table} ${classes.virtual}`}
        style={{ minWidth: fullWidth * leastSqueeze }}
        onKeyDown={onKeyDown}
      >
        <thead>
          <tr>
            {selection && (
              <th style={{ width: checkboxWidthPx }}>
                <input
                  type="checkbox"
                  aria-label={t.common.selectAll}
                  checked={selection.extent === "all"}
                  ref={(box) => {
                    if (box) box.indeterminate = selection.extent === "some";
                  }}
                  onChange={selection.toggleAll}
                />
              </th>
            )}
            {resolved.map((column, i) => (
              <th key={i} data-align={column.align} style={{ width: `${(column.width / fullWidth) * 100}%` }}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: first * rowHeightPx }} />
          {rows.slice(first, end).map((row, offset) => {
            const index = first + offset;
            return (
              <tr
                key={index}
                id={`${id}-${index}`}
                aria-rowindex={index + 2}
                aria-selected={selection?.has(row)}
                aria-current={index === openIndex || undefined}
                data-cursor={index === cursor || undefined}
                data-opens={onOpen && true}
                onClick={() => {
                  place(index);
                  onOpen?.(row);
                }}
              >
                {selection && (
                  <td
                    onClick={(event) => {
                      event.stopPropagation();
                      const from = event.shiftKey && cursor >= 0 ? cursor : index;
                      selection.set(rows.slice(Math.min(from, index), Math.max(from, index) + 1), !selection.has(row));
                      place(index);
                    }}
                  >
                    <input
                      type="checkbox"
                      aria-label={t.common.select}
                      checked={selection.has(row)}
                      tabIndex={-1}
                      readOnly
                    />
                  </td>
                )}
                {resolved.map((column, i) => (
                  <td key={i} data-align={column.align}>
                    {column.cell(row)}
                  </td>
                ))}
              </tr>
            );
          })}
          <tr aria-hidden style={{ height: (rows.length - end) * rowHeightPx }} />
        </tbody>
      </table>
    </div>
  );
}
