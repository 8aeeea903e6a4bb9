import { Button } from "@mantine/core";
import { CircleCheckBig, Hourglass } from "lucide-react";
import { Link } from "react-router";

import { answer, api } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useAction } from "../../api/useAction";
import { formatLongDay } from "../../format/time";
import { useMessages, usePreferences, wordingOf } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { Notice } from "../../ui/Notice";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { linkTo } from "../../ui/useView";
import { Muted, Tag, Time } from "../../ui/values";
import classes from "./Today.module.css";

type Status = Schemas["Status"];
type Wait = Status["waiting_for"][number];

const mostZonesNamed = 3;

/** Each file has a line of its own. Zones share one, as a book may have hundreds. */
function groupsOf(waits: Wait[]): Wait[][] {
  return [...Map.groupBy(waits, (wait) => (wait.what === "file" ? wait : wait.what)).values()];
}

function WaitLine({ waits, status }: { waits: Wait[]; status: Status }) {
  const t = useMessages().today;
  const user = useUser();
  const { what, subject, until } = waits.at(-1) ?? {};
  const subjects = waits.slice(0, mostZonesNamed).map((wait) => wait.subject);
  const isOverdue = what === "file" && status.files.some((file) => file.source === subject && file.state === "missing");
  return (
    <li>
      <b>{wordingOf(t.waits, what)}</b>
      <span>
        {subjects.join(", ")}{" "}
        {waits.length > mostZonesNamed && <Muted>{t.andMore(waits.length - mostZonesNamed)}</Muted>}{" "}
        {isOverdue && <Tag tone="bad">{t.overdue}</Tag>}{" "}
        {what === "file" && user.may("operator") && (
          <Link to={linkTo("/files", { source: subject, day: status.day })}>{t.addIt}</Link>
        )}
      </span>
      <span>
        {until && (
          <>
            <Muted>{wordingOf(t.untils, what)}</Muted> <Time value={until} precision="minute" />
          </>
        )}
      </span>
    </li>
  );
}

/** Is the day closed, and if not, what is it waiting for? */
export function Verdict({ status }: { status: Status }) {
  const t = useMessages().today;
  const { language } = usePreferences();
  const user = useUser();
  const day = status.day;
  const isClosed = status.state === "closed";
  const close = useAction(
    () => answer(api.POST("/v1/close", { body: { day } })),
    (result) => (result.waiting_for.length === 0 ? t.closed(day) : undefined),
  );
  const stillWaiting = isClosed ? [] : (close.data?.waiting_for ?? []);
  const Icon = isClosed ? CircleCheckBig : Hourglass;
  return (
    <section className={classes.verdict} data-tone={isClosed ? "good" : "warn"}>
      <header>
        <Icon size={40} />
        <div>
          <h2>{(isClosed ? t.closed : t.notClosed)(formatLongDay(day, language))}</h2>
          <Muted>{isClosed ? t.leftToDo(status.open_breaks, status.approvals) : t.waitingFor}</Muted>
        </div>
        {status.open_breaks > 0 && (
          <Button component={Link} to="/breaks" variant={isClosed ? "filled" : "default"}>
            {t.reviewBreaks}
          </Button>
        )}
        {!isClosed && user.may("operator") && (
          <Button loading={close.isPending} onClick={() => close.mutate()}>
            {t.closeDay}
          </Button>
        )}
      </header>
      {!isClosed && (
        <ul aria-label={t.waitingFor}>
          {groupsOf(status.waiting_for).map((waits, i) => (
            <WaitLine key={i} waits={waits} status={status} />
          ))}
        </ul>
      )}
      <ProblemNotice error={close.error} />
      {stillWaiting.length > 0 && (
        <Notice tone="warn" title={t.didWhatItCould}>
          {stillWaiting.join("\n")}
        </Notice>
      )}
    </section>
  );
}
