import type { MaybeText } from "../api/types";
import { useMessages } from "../i18n/preferences";
import classes from "./History.module.css";
import { Part } from "./layout";
import { Muted, Term, Time, toneOf } from "./values";

interface Event {
  time: MaybeText;
  what: MaybeText;
  who: MaybeText;
  note: MaybeText;
}

export function History({ events }: { events: Event[] }) {
  const title = useMessages().common.history;
  return (
    <Part title={title}>
      <ol className={classes.history} aria-label={title}>
        {events.map((event, i) => (
          <li key={i} data-tone={toneOf(event.what)}>
            <span>
              <b>
                <Term value={event.what} />
              </b>{" "}
              <Muted>{event.who}</Muted>
            </span>
            <Time value={event.time} />
            {event.note && <p>{event.note}</p>}
          </li>
        ))}
      </ol>
    </Part>
  );
}
