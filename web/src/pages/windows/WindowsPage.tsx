import { useMutation } from "@tanstack/react-query";
import { ChartColumn } from "lucide-react";
import { useState } from "react";

import { answer, api, upload } from "../../api/client";
import { useMessages } from "../../i18n/preferences";
import { FileDrop } from "../../ui/FileDrop";
import { FileProblem } from "../../ui/FileProblem";
import { ListWithPanel, Page, Toolbar } from "../../ui/layout";
import { mostResultRows, ResultTable, RowCount } from "../../ui/ResultTable";
import { Empty, Loading } from "../../ui/states";
import { WindowChart } from "./WindowChart";
import { WindowOptions, type WindowQuery } from "./WindowOptions";

export function WindowsPage() {
  const t = useMessages();
  const [file, setFile] = useState<File>();
  const run = useMutation({
    mutationFn: ({ file, query }: { file: File; query: WindowQuery }) =>
      answer(
        api.POST("/v1/windows", {
          params: { query: { ...query, filename: file.name, limit: mostResultRows } },
          ...upload(file),
        }),
      ),
  });
  const zone = run.variables?.query.zone ?? "UTC";
  const take = (file: File) => {
    setFile(file);
    run.reset();
  };
  return (
    <Page fills title={t.sections.windows} note={t.windows.about}>
      <FileDrop file={file} onFile={take} hint={t.windows.dropHint} />
      {file && (
        <WindowOptions file={file} isPending={run.isPending} onSubmit={(query) => run.mutate({ file, query })} />
      )}
      {run.isError && <FileProblem file={run.variables.file} error={run.error} />}
      {run.isSuccess && run.data.rows.length > 0 && <WindowChart table={run.data} zone={zone} />}
      {!run.isError && (
        <ListWithPanel>
          {run.isIdle && <Empty {...(file ? t.windows.notDrawn : t.windows.noFile)} icon={ChartColumn} />}
          {run.isPending && <Loading />}
          {run.isSuccess && (
            <>
              <Toolbar title={t.common.result}>
                <RowCount table={run.data} />
              </Toolbar>
              <ResultTable table={run.data} zoneOf={new Map(["start", "end"].map((column) => [column, zone]))} />
            </>
          )}
        </ListWithPanel>
      )}
    </Page>
  );
}
