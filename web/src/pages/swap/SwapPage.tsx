import { answer, api } from "../../api/client";
import { usePagedList } from "../../api/usePagedList";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DialogButton } from "../../ui/DialogButton";
import { Card, Page } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { Empty } from "../../ui/states";
import { useView } from "../../ui/useView";
import { Charges } from "./Charges";
import { RunNightDialog } from "./RunNightDialog";
import classes from "./Swap.module.css";

const progressRefreshMs = 10_000;

export function SwapPage() {
  const t = useMessages();
  const user = useUser();
  const [view, change] = useView<"day" | "position">();
  const runs = usePagedList(
    ["swap runs"],
    (paging, signal) => answer(api.GET("/v1/swap/runs", { params: { query: paging }, signal })),
    progressRefreshMs,
  );
  const day = view.day ?? runs.rows?.[0]?.day;
  const show = (day: string | null) => change({ day, position: null });
  return (
    <Page
      fills
      title={t.sections.swap}
      note={t.swap.positivePays}
      actions={
        user.may("operator") && (
          <DialogButton
            variant="filled"
            dialog={(close) => <RunNightDialog day={view.day} onRun={show} onClose={close} />}
          >
            {t.swap.runNight}
          </DialogButton>
        )
      }
    >
      <div className={classes.runs}>
        <Card title={t.swap.runs}>
          <ListTable
            label={t.swap.runs}
            list={runs}
            columns={[
              { field: "day", title: t.fields.night },
              "state",
              "positions",
              { title: t.swap.progress, cell: (run) => t.swap.priced(run.shards_priced, run.shards), width: 180 },
              "started",
              "settled",
            ]}
            keyOf={(run) => run.day}
            openKey={day}
            onOpen={(run) => show(run.day)}
            isSecondary
            empty={<Empty {...t.swap.noRuns} />}
          />
        </Card>
      </div>
      {day && <Charges day={day} />}
    </Page>
  );
}
