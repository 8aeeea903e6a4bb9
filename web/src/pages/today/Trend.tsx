import type { Schemas } from "../../api/types";
import { formatShare } from "../../format/count";
import { useMessages } from "../../i18n/preferences";
import classes from "./Trend.module.css";

type Day = Schemas["Status"]["trend"][number];

const rateOf = (day: Day) => day.matched / (day.matched + day.broken);

/** The match rate of the last days. The scale runs from the whole percent below the worst day up to 100%. */
export function Trend({ days: allDays }: { days: Day[] }) {
  const t = useMessages().today;
  const days = allDays.filter((day) => day.matched + day.broken > 0);
  if (days.length < 2) return <div className={classes.tooShort}>{t.noTrendYet}</div>;
  const floorPercent = Math.min(99, Math.floor(Math.min(...days.map(rateOf)) * 100));
  const points = days.map((day, i) => ({
    day,
    x: (i / (days.length - 1)) * 100,
    y: ((1 - rateOf(day)) * 10_000) / (100 - floorPercent),
  }));
  return (
    <figure className={classes.trend} aria-label={t.trend}>
      <div className={classes.plot}>
        <svg viewBox="0 0 100 100" preserveAspectRatio="none" aria-hidden>
          <polyline points={points.map(({ x, y }) => `${x},${y}`).join(" ")} />
        </svg>
        {points.map(({ day, x, y }) => (
          <i
            key={day.day}
            role="img"
            title={`${day.day}: ${formatShare(day.matched, day.matched + day.broken)}`}
            style={{ left: `${x}%`, top: `${y}%` }}
          />
        ))}
      </div>
      <div className={classes.scale}>
        <span>100%</span>
        <span>{floorPercent}%</span>
      </div>
      <figcaption>
        <span>{days[0]?.day.slice(5)}</span>
        <span>{days.at(-1)?.day.slice(5)}</span>
      </figcaption>
    </figure>
  );
}
