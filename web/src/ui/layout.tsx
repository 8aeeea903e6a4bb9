// The frames that pages are built of.
import { CloseButton } from "@mantine/core";
import type { ReactNode } from "react";

import { useMessages } from "../i18n/preferences";
import classes from "./layout.module.css";
import { useShortcuts } from "./useShortcuts";

interface Framed {
  title: string;
  /** Stands after the title. */
  note?: ReactNode;
  actions?: ReactNode;
  children?: ReactNode;
}

function Header({ level: Heading, title, note, actions }: Omit<Framed, "children"> & { level: "h1" | "h2" | "h3" }) {
  return (
    <header className={classes.header}>
      <Heading>{title}</Heading>
      <div className={classes.note}>{note}</div>
      {actions}
    </header>
  );
}

/** One that `fills` is as high as the window, and its lists scroll inside it. */
export function Page({ fills, children, ...header }: Framed & { fills?: boolean }) {
  return (
    <div className={classes.page} data-fills={fills}>
      <title>{`${header.title} · Clearday`}</title>
      <Header level="h1" {...header} />
      {children}
    </div>
  );
}

export function Card({ children, ...header }: Framed) {
  return (
    <section className={classes.card} aria-label={header.title}>
      <Header level="h2" {...header} />
      {children}
    </section>
  );
}

export function Toolbar({ title, children }: { title?: string; children?: ReactNode }) {
  return (
    <div className={classes.toolbar}>
      {title && <h2>{title}</h2>}
      {children}
    </div>
  );
}

/** A list that takes the rest of the page, with a SidePanel beside it while a row is open. */
export function ListWithPanel({ panel, children }: { panel?: ReactNode; children: ReactNode }) {
  return (
    <div className={classes.split}>
      <div className={classes.card}>{children}</div>
      {panel}
    </div>
  );
}

export function SidePanel({ onClose, actions, children, ...header }: Framed & { onClose: () => void }) {
  const t = useMessages();
  useShortcuts({ Escape: onClose });
  return (
    <aside className={`${classes.card} ${classes.panel}`} aria-label={header.title}>
      <Header
        level="h2"
        {...header}
        actions={
          <>
            {actions}
            <CloseButton aria-label={t.common.close} onClick={onClose} />
          </>
        }
      />
      <div className={classes.panelBody}>{children}</div>
    </aside>
  );
}

/** A titled part of a panel or a card. One that `fills` takes the rest of its height, for a long list. */
export function Part({ fills, children, ...header }: Framed & { fills?: boolean }) {
  return (
    <section className={classes.part} data-fills={fills}>
      <Header level="h3" {...header} />
      {children}
    </section>
  );
}

/** Gives text and notices the margin that a table's cells have. */
export function Inset({ children }: { children: ReactNode }) {
  return <div className={classes.inset}>{children}</div>;
}
