import { SegmentedControl, Text, TextInput } from "@mantine/core";

import { answer, api } from "../../api/client";
import { useSources } from "../../api/shared";
import type { RowOf } from "../../api/types";
import { useAction } from "../../api/useAction";
import { usePagedList } from "../../api/usePagedList";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DialogButton } from "../../ui/DialogButton";
import { ChoiceFilter, DayFilter } from "../../ui/filters";
import { FormDialog, type FormValues } from "../../ui/FormDialog";
import { Toolbar } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { Empty } from "../../ui/states";
import { useView } from "../../ui/useView";
import { nameOf } from "./fileNames";

type StoredFile = RowOf<"/v1/files">;

function WithdrawDialog({ id, onClose }: { id: number; onClose: () => void }) {
  const t = useMessages();
  const action = useAction(
    ({ reason }: FormValues) =>
      answer(api.POST("/v1/files/{id}/withdraw", { params: { path: { id } }, body: { reason } })),
    () => t.files.withdrawn(id),
  );
  return (
    <FormDialog
      title={t.files.withdrawTitle(id)}
      submitLabel={t.files.withdraw}
      action={action}
      onClose={onClose}
      isDestructive
    >
      <Text c="dimmed" size="sm">
        {t.files.withdrawEffect}
      </Text>
      <TextInput name="reason" label={t.fields.reason} data-autofocus />
    </FormDialog>
  );
}

function StoredFiles({ all, isNarrow }: { all: boolean; isNarrow: boolean }) {
  const t = useMessages();
  const user = useUser();
  const [{ source, day }] = useView<"source" | "day">();
  const filter = { source, day, all, newest_first: true };
  const list = usePagedList(["files", filter], (paging, signal) =>
    answer(api.GET("/v1/files", { params: { query: { ...filter, ...paging } }, signal })),
  );
  const withdrawal = ({ id, state }: StoredFile) =>
    state === "live" && (
      <DialogButton
        variant="subtle"
        size="compact-xs"
        fw={400}
        dialog={(close) => <WithdrawDialog id={id ?? 0} onClose={close} />}
      >
        {t.files.withdraw}
      </DialogButton>
    );
  return (
    <ListTable
      label={t.sections.files}
      list={list}
      columns={[
        { field: "id", width: 60 },
        { field: "source", width: 100 },
        { field: "day", width: 116 },
        "rows",
        "state",
        !isNarrow && {
          field: "origin",
          title: t.files.name,
          width: 240,
          cell: ({ origin }: StoredFile) => <span title={origin}>{nameOf(origin)}</span>,
        },
        !isNarrow && { field: "format", width: 90 },
        !isNarrow && { field: "part", width: 80 },
        !isNarrow && { field: "replaces", width: 80 },
        !isNarrow && user.may("operator") && { title: "", width: 104, cell: withdrawal },
      ]}
      empty={<Empty {...(source || day ? t.common.noneFound : t.files.none)} />}
    />
  );
}

function RejectedFiles() {
  const t = useMessages().files;
  const list = usePagedList(["rejected files"], (paging, signal) =>
    answer(api.GET("/v1/files/rejected", { params: { query: paging }, signal })),
  );
  return (
    <ListTable
      label={t.lists.rejected}
      list={list}
      columns={[
        { field: "source", width: 60 },
        { field: "day", width: 60 },
        { field: "reason", width: 400 },
      ]}
      empty={<Empty {...t.noneRejected} />}
    />
  );
}

export function FileLists({ isNarrow }: { isNarrow: boolean }) {
  const t = useMessages();
  const [{ list = "live", source, day }, change] = useView<"list" | "source" | "day">();
  const sources = useSources().data?.map(({ name }) => name) ?? [];
  return (
    <>
      <Toolbar>
        <SegmentedControl
          data={Object.entries(t.files.lists).map(([value, label]) => ({ value, label }))}
          value={list}
          onChange={(list) => change({ list })}
        />
        {list !== "rejected" && (
          <>
            <ChoiceFilter
              name={t.fields.source}
              value={source}
              choices={sources}
              verbatim
              width={120}
              onChange={(source) => change({ source })}
            />
            <DayFilter name={t.fields.day} value={day} onChange={(day) => change({ day })} />
          </>
        )}
      </Toolbar>
      {list === "rejected" ? <RejectedFiles /> : <StoredFiles all={list === "all"} isNarrow={isNarrow} />}
    </>
  );
}
