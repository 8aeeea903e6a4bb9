import { Group, Select } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";

import { answer, api, upload } from "../../api/client";
import { useSources, useStatus } from "../../api/shared";
import { useMessages } from "../../i18n/preferences";
import { FileProblem } from "../../ui/FileProblem";
import { DayFilter } from "../../ui/filters";
import { Inset, SidePanel } from "../../ui/layout";
import { Empty, Loading } from "../../ui/states";
import { useView } from "../../ui/useView";
import { AddFile } from "./AddFile";
import { dayInName, sourceInName } from "./fileNames";
import { FilePreview } from "./FilePreview";

/** A dropped file is read and checked first. Nothing is stored until the user adds it. */
export function NewFilePanel({ file, serial, onClose }: { file: File; serial: number; onClose: () => void }) {
  const t = useMessages();
  const [view] = useView<"source" | "day">();
  const sources = useSources().data?.map(({ name }) => name) ?? [];
  const dayToClose = useStatus().data?.day;
  const [chosenSource, setSource] = useState<string | null>(null);
  const [chosenDay, setDay] = useState<string | null>(null);
  const source = chosenSource ?? sourceInName(file.name, sources) ?? view.source;
  const day = chosenDay ?? dayInName(file.name) ?? view.day ?? dayToClose;

  const preview = useQuery({
    queryKey: ["preview", serial, source],
    queryFn: ({ signal }) =>
      answer(
        api.POST("/v1/files/preview", { params: { query: { source, filename: file.name } }, ...upload(file), signal }),
      ),
    enabled: source !== undefined,
    // Asking again would upload the file again.
    staleTime: "static",
    gcTime: 0,
  });

  return (
    <SidePanel title={file.name} onClose={onClose}>
      <Inset>
        <Group gap="xs">
          <Select
            label={t.fields.source}
            w={180}
            data={sources}
            value={source ?? null}
            onChange={setSource}
            allowDeselect={false}
          />
          <DayFilter name={t.fields.day} labelled value={day} onChange={setDay} required />
        </Group>
        {preview.error && <FileProblem file={file} error={preview.error} retry={() => void preview.refetch()} />}
        {preview.data && preview.data.controls !== "failed" && source && day && (
          <AddFile key={`${source} ${day}`} file={file} source={source} day={day} />
        )}
      </Inset>
      {!source && <Empty {...t.files.chooseSource} />}
      {preview.isLoading && <Loading />}
      {preview.data && <FilePreview preview={preview.data} />}
    </SidePanel>
  );
}
