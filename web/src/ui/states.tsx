// What stands in for content that is absent, on its way, or could not be had.
import { Button, Skeleton } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, Inbox, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

import { useMessages } from "../i18n/preferences";
import { useProblemText } from "./ProblemNotice";
import classes from "./states.module.css";
import type { Tone } from "./values";

interface EmptyProps {
  title: string;
  hint: string;
  icon?: LucideIcon;
  tone?: Tone;
  /** What to do about it. */
  children?: ReactNode;
}

export function Empty({ title, hint, icon: Icon = Inbox, tone = "plain", children }: EmptyProps) {
  return (
    <div className={classes.empty} data-tone={tone} role={tone === "bad" ? "alert" : undefined}>
      <Icon size={44} />
      <b>{title}</b>
      <p>{hint}</p>
      {children}
    </div>
  );
}

export function Loading() {
  const t = useMessages();
  return (
    <div className={classes.loading} role="progressbar" aria-label={t.common.loading}>
      {["40%", "90%", "75%", "85%"].map((width) => (
        <Skeleton key={width} height={12} width={width} />
      ))}
    </div>
  );
}

export function Failure({ error, retry }: { error: Error; retry: () => void }) {
  const t = useMessages();
  const { title, detail } = useProblemText()(error);
  return (
    <Empty title={title} hint={detail} icon={CircleAlert} tone="bad">
      <Button variant="default" onClick={retry}>
        {t.common.tryAgain}
      </Button>
    </Empty>
  );
}

export function Loaded<Data>({
  query,
  children,
}: {
  query: UseQueryResult<Data>;
  children: (data: Data) => ReactNode;
}) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={() => void query.refetch()} /> : <Loading />;
}
