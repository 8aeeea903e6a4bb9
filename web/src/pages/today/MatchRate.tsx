import { Link } from "react-router";

import type { Schemas } from "../../api/types";
import { formatCount, formatShare } from "../../format/count";
import { useMessages } from "../../i18n/preferences";
import { Card } from "../../ui/layout";
import { SimpleTable } from "../../ui/SimpleTable";
import { Empty } from "../../ui/states";
import { linkTo } from "../../ui/useView";
import { Count, Muted } from "../../ui/values";
import classes from "./Today.module.css";
import { Trend } from "./Trend";

export function MatchRate({ status }: { status: Schemas["Status"] }) {
  const t = useMessages();
  const { day, legs, trend } = status;
  const matched = legs.reduce((sum, leg) => sum + leg.matched, 0);
  const all = legs.reduce((sum, leg) => sum + leg.matched + leg.broken, 0);
  return (
    <Card title={t.today.matchRate}>
      {trend.length > 0 && (
        <div className={classes.headline}>
          <div>
            <strong>{formatShare(matched, all)}</strong>
            <Muted>{t.today.matchedOf(formatCount(matched), formatCount(all))}</Muted>
          </div>
          <Trend days={trend} />
        </div>
      )}
      {legs.length === 0 ? (
        <Empty {...t.today.notReconciled} />
      ) : (
        <SimpleTable
          label={t.today.matchRate}
          rows={legs}
          columns={[
            "leg",
            "matched",
            "in_transit",
            "broken",
            {
              field: "open",
              cell: ({ leg, open }) => (
                <Link to={linkTo("/breaks", { leg, from: day, to: day })}>
                  <Count value={open} />
                </Link>
              ),
            },
          ]}
        />
      )}
    </Card>
  );
}
