import { ActionIcon } from "@mantine/core";
import { ChevronLeft, ChevronRight } from "lucide-react";

import { useStatus } from "../../api/shared";
import { addDays } from "../../format/time";
import { useMessages } from "../../i18n/preferences";
import { DayFilter } from "../../ui/filters";
import { Page } from "../../ui/layout";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { Loaded } from "../../ui/states";
import { useView } from "../../ui/useView";
import { Time } from "../../ui/values";
import { Alerts } from "./Alerts";
import { Approvals } from "./Approvals";
import { DayFiles } from "./DayFiles";
import { MatchRate } from "./MatchRate";
import { MoneyAtRisk } from "./MoneyAtRisk";
import classes from "./Today.module.css";
import { Verdict } from "./Verdict";
import { Zones } from "./Zones";

function DayStepper({ day, onChange }: { day: string; onChange: (day: string | null) => void }) {
  const t = useMessages();
  const step = (days: number, label: string, Icon: typeof ChevronLeft) => (
    <ActionIcon variant="default" size="input-xs" aria-label={label} onClick={() => onChange(addDays(day, days))}>
      <Icon size={16} />
    </ActionIcon>
  );
  return (
    <>
      {step(-1, t.today.dayBefore, ChevronLeft)}
      <DayFilter name={t.fields.day} value={day} onChange={onChange} width={104} required />
      {step(1, t.today.dayAfter, ChevronRight)}
    </>
  );
}

export function TodayPage() {
  const t = useMessages();
  const [view, change] = useView<"day">();
  const query = useStatus(view.day);
  const day = query.isPlaceholderData ? (view.day ?? query.data.day) : query.data?.day;
  const asOf = query.data && (
    <span>
      {t.today.asOf} <Time value={query.data.now} precision="minute" />
    </span>
  );
  return (
    <Page
      title={t.sections.today}
      note={asOf}
      actions={day && <DayStepper day={day} onChange={(day) => change({ day })} />}
    >
      <Loaded query={query}>
        {(status) => (
          <>
            <ProblemNotice error={query.error} retry={() => void query.refetch()} />
            <Verdict key={status.day} status={status} />
            <Alerts status={status} />
            <div className={classes.cards}>
              <MatchRate status={status} />
              <MoneyAtRisk status={status} />
              <Approvals count={status.approvals} />
            </div>
            <div className={classes.wideCards}>
              <DayFiles status={status} />
              <Zones status={status} />
            </div>
          </>
        )}
      </Loaded>
    </Page>
  );
}
