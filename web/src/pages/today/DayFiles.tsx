import { Link } from "react-router";

import type { Schemas } from "../../api/types";
import { useMessages } from "../../i18n/preferences";
import { Card, Part } from "../../ui/layout";
import { SimpleTable } from "../../ui/SimpleTable";
import { Empty } from "../../ui/states";
import { linkTo } from "../../ui/useView";
import { Count, Nothing, State, Time } from "../../ui/values";

/** The day's inputs: its files, and its night's swap. */
export function DayFiles({ status }: { status: Schemas["Status"] }) {
  const t = useMessages();
  const { day, files, swap } = status;
  return (
    <Card title={t.sections.files} actions={<Link to={linkTo("/files", { day })}>{t.today.seeAll}</Link>}>
      {files.length === 0 ? (
        <Empty {...t.files.none} />
      ) : (
        <SimpleTable
          label={t.sections.files}
          rows={files}
          columns={[
            "source",
            "state",
            { field: "rows", cell: (file) => (file.state === "arrived" ? <Count value={file.rows} /> : <Nothing />) },
            {
              field: "due",
              cell: (file) => <Time value={file.state === "not_expected" ? null : file.due} precision="minute" />,
            },
          ]}
        />
      )}
      {swap.map(({ state, shards, shards_priced }) => (
        <Part
          key={state}
          title={t.sections.swap}
          note={
            <>
              <State value={state} /> {state === "running" && t.swap.priced(shards_priced, shards)}
            </>
          }
          actions={<Link to={linkTo("/swap", { day })}>{t.today.look}</Link>}
        ></Part>
      ))}
    </Card>
  );
}
