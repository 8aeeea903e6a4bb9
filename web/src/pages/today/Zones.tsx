import type { Schemas } from "../../api/types";
import { minutesBetween } from "../../format/time";
import { useMessages } from "../../i18n/preferences";
import { Card } from "../../ui/layout";
import { SimpleTable } from "../../ui/SimpleTable";
import { Empty } from "../../ui/states";
import { Muted, State, Tag, Time, toneOf } from "../../ui/values";
import classes from "./Zones.module.css";

type Zone = Schemas["Status"]["zones"][number];

/** Each zone's day as a bar on one axis of time, in the order in which midnight reaches them. */
export function Zones({ status }: { status: Schemas["Status"] }) {
  const t = useMessages();
  const { zones, now } = status;
  const firstMs = Math.min(...zones.map((zone) => Date.parse(zone.start)));
  const lastMs = Math.max(...zones.map((zone) => Date.parse(zone.end)));
  const percentAt = (instant: string) => ((Date.parse(instant) - firstMs) / (lastMs - firstMs)) * 100;
  const nowPercent = percentAt(now);

  const name = ({ timezone, cutoff }: Zone) => (
    <>
      {timezone} {cutoff !== "00:00" && <Muted>{cutoff}</Muted>}
    </>
  );
  const bar = ({ start, end, state }: Zone) => (
    <div className={classes.track} data-tone={toneOf(state)} aria-hidden>
      <div className={classes.day} style={{ left: `${percentAt(start)}%`, right: `${100 - percentAt(end)}%` }} />
      {nowPercent >= 0 && nowPercent <= 100 && (
        <div className={classes.now} title={t.today.now} style={{ left: `${nowPercent}%` }} />
      )}
    </div>
  );
  const progress = ({ state, end }: Zone) => {
    if (state !== "running") return <State value={state} />;
    const minutes = minutesBetween(now, end);
    return <Tag tone="active">{t.today.endsIn(Math.floor(minutes / 60), minutes % 60)}</Tag>;
  };

  return (
    <Card
      title={t.today.zones}
      note={
        zones.length > 0 && t.today.zonesIssued(zones.filter((zone) => zone.state === "issued").length, zones.length)
      }
    >
      {zones.length === 0 ? (
        <Empty {...t.accounts.none} />
      ) : (
        <SimpleTable
          label={t.today.zones}
          rows={zones}
          columns={[
            { field: "timezone", cell: name },
            { title: t.today.itsDay, cell: bar },
            { field: "end", cell: (zone) => <Time value={zone.end} precision="minute" /> },
            { field: "state", title: t.sections.statements, cell: progress },
          ]}
        />
      )}
    </Card>
  );
}
