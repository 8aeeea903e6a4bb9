import { Link } from "react-router";

import type { Schemas } from "../../api/types";
import { useMessages, wordingOf } from "../../i18n/preferences";
import { Notice } from "../../ui/Notice";
import { linkTo } from "../../ui/useView";

type Alert = Schemas["Status"]["alerts"][number];

function pageFor({ type, subject }: Alert): string | undefined {
  if (type === "job.failed") return linkTo("/jobs", { job: subject });
  if (type === "file.missing") return linkTo("/files", { source: subject });
  if (type === "breaks.surge") return linkTo("/breaks", { from: subject, to: subject });
  if (type === "swap.slow") return linkTo("/swap", { day: subject });
  return undefined;
}

/** One notice for each type of alert, with its first message, so that a bad week does not bury the page. */
export function Alerts({ status }: { status: Schemas["Status"] }) {
  const t = useMessages().today;
  // Approvals have a card of their own.
  const alerts = status.alerts.filter((alert) => alert.type !== "approval.waiting");
  return [...Map.groupBy(alerts, (alert) => alert.type).values()].map(([first, ...others]) => {
    if (!first) return null;
    const page = pageFor(first);
    return (
      <Notice key={first.type} tone="bad" action={page && <Link to={page}>{t.look}</Link>}>
        <strong>{wordingOf(t.alerts, first.type)}</strong> · {first.message}{" "}
        {others.length > 0 && `(${t.andMore(others.length)})`}
      </Notice>
    );
  });
}
