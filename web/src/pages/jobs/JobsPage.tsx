import { SegmentedControl } from "@mantine/core";

import { answer, api } from "../../api/client";
import { usePagedList } from "../../api/usePagedList";
import { useMessages, wordingOf } from "../../i18n/preferences";
import { ChoiceFilter } from "../../ui/filters";
import { ListWithPanel, Page } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { Empty } from "../../ui/states";
import { idIn, useView } from "../../ui/useView";
import { JobPanel } from "./JobPanel";

const states = ["queued", "running", "waiting", "done", "dead"];
const refreshMs = 5000;

function Queue() {
  const t = useMessages();
  const [view, change] = useView<"state" | "job">();
  const { state } = view;
  const job = idIn(view.job);
  const list = usePagedList(
    ["jobs", state],
    (paging, signal) =>
      answer(api.GET("/v1/jobs", { params: { query: { state, newest_first: true, ...paging } }, signal })),
    refreshMs,
  );
  return (
    <ListWithPanel panel={job && <JobPanel key={job} job={job} onClose={() => change({ job: null })} />}>
      <ListTable
        label={t.sections.jobs}
        list={list}
        columns={[
          { field: "job", width: 72 },
          { field: "kind", width: 130 },
          { field: "day", width: 116 },
          "state",
          "failures",
          !job && "due",
          !job && { field: "message", width: 380 },
        ]}
        keyOf={(row) => row.job}
        openKey={job}
        onOpen={(row) => change({ job: row.job })}
        empty={<Empty {...(state ? t.common.noneFound : t.jobs.none)} />}
      />
    </ListWithPanel>
  );
}

function Schedule() {
  const t = useMessages().jobs;
  const list = usePagedList(
    ["schedule"],
    (paging, signal) => answer(api.GET("/v1/jobs/schedule", { params: { query: paging }, signal })),
    refreshMs,
  );
  return (
    <ListWithPanel>
      <ListTable
        label={t.lists.schedule}
        list={list}
        columns={[
          "kind",
          { field: "timezone", width: 170 },
          "cutoff",
          "day",
          "ends",
          { field: "waiting_for", width: 170, cell: (row) => wordingOf(t.waits, row.waiting_for) },
        ]}
        empty={<Empty {...t.nothingScheduled} />}
      />
    </ListWithPanel>
  );
}

export function JobsPage() {
  const t = useMessages();
  const [{ list = "queue", state }, change] = useView<"list" | "state">();
  const isSchedule = list === "schedule";
  return (
    <Page
      fills
      title={t.sections.jobs}
      actions={
        <>
          {!isSchedule && (
            <ChoiceFilter
              name={t.fields.state}
              value={state}
              choices={states}
              onChange={(state) => change({ state })}
            />
          )}
          <SegmentedControl
            data={Object.entries(t.jobs.lists).map(([value, label]) => ({ value, label }))}
            value={list}
            onChange={(list) => change({ list })}
          />
        </>
      }
    >
      {isSchedule ? <Schedule /> : <Queue />}
    </Page>
  );
}
