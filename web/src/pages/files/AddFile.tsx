import { Button, Checkbox, Group, Select, TextInput } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";

import { answer, api, upload } from "../../api/client";
import { useAction } from "../../api/useAction";
import { useMessages } from "../../i18n/preferences";
import { FileProblem } from "../../ui/FileProblem";
import { valuesOf, type FormValues } from "../../ui/FormDialog";
import { Notice } from "../../ui/Notice";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { idIn, linkTo } from "../../ui/useView";
import { nameOf } from "./fileNames";

/** What follows once a file is stored. */
function Reconcile({ day, stored }: { day: string; stored: string }) {
  const t = useMessages().files;
  const run = useAction(() => answer(api.POST("/v1/runs", { body: { day } })));
  const next = run.data ? (
    <Button component={Link} to={linkTo("/breaks", { from: day, to: day })}>
      {t.seeBreaks}
    </Button>
  ) : (
    <Button loading={run.isPending} onClick={() => run.mutate()}>
      {t.reconcileNow}
    </Button>
  );
  return (
    <>
      <Notice tone="good" title={stored} action={next}>
        {run.data ? t.reconciled(day, run.data.open_breaks) : t.notReconciledYet}
      </Notice>
      <ProblemNotice error={run.error} />
    </>
  );
}

export function AddFile({ file, source, day }: { file: File; source: string; day: string }) {
  const t = useMessages();
  const [replaces, setReplaces] = useState<string | null>(null);
  const others =
    useQuery({
      queryKey: ["files of", source, day],
      queryFn: () => answer(api.GET("/v1/files", { params: { query: { source, day } } })),
    }).data?.items ?? [];
  const add = useAction(({ part, any_dates }: FormValues) => {
    const query = {
      source,
      day,
      filename: file.name,
      part,
      replaces: idIn(replaces ?? undefined),
      any_dates: Boolean(any_dates),
    };
    return answer(api.POST("/v1/files", { params: { query }, ...upload(file) }));
  });
  if (add.data)
    return <Reconcile day={day} stored={(add.data.added ? t.files.stored : t.files.storedBefore)(add.data.id)} />;
  return (
    <>
      {others.length > 0 && <Notice tone="warn">{t.files.hasFileAlready}</Notice>}
      <Group
        component="form"
        gap="xs"
        align="flex-end"
        onSubmit={(event) => {
          event.preventDefault();
          if (event.target instanceof HTMLFormElement) add.mutate(valuesOf(event.target));
        }}
      >
        {others.length > 0 && (
          <>
            <Select
              label={t.fields.replaces}
              w={180}
              data={others.map(({ id, origin }) => ({ value: String(id), label: `${id ?? ""} · ${nameOf(origin)}` }))}
              value={replaces}
              onChange={setReplaces}
              clearable
            />
            <TextInput name="part" label={t.fields.part} w={124} disabled={replaces !== null} />
          </>
        )}
        <Group w="100%">
          <Button type="submit" loading={add.isPending}>
            {t.files.add}
          </Button>
          <Checkbox name="any_dates" label={t.files.anyDates} />
        </Group>
      </Group>
      {add.error && <FileProblem file={file} error={add.error} />}
    </>
  );
}
