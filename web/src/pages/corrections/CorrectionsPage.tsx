import { Plus } from "lucide-react";

import { answer, api } from "../../api/client";
import { usePagedList } from "../../api/usePagedList";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DialogButton } from "../../ui/DialogButton";
import { ChoiceFilter } from "../../ui/filters";
import { ListWithPanel, Page } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { Empty } from "../../ui/states";
import { useView } from "../../ui/useView";
import { CorrectionPanel } from "./CorrectionPanel";
import { ProposalDialog } from "./ProposalDialog";

const states = ["proposed", "approved", "running", "paused", "done", "failed", "rejected", "withdrawn", "undone"];

const refreshMs = 15_000;

export function CorrectionsPage() {
  const t = useMessages();
  const user = useUser();
  const [{ state, id }, change] = useView<"state" | "id">();
  const list = usePagedList(
    ["corrections", state],
    (paging, signal) =>
      answer(api.GET("/v1/corrections", { params: { query: { state, newest_first: true, ...paging } }, signal })),
    refreshMs,
  );
  return (
    <Page
      fills
      title={t.sections.corrections}
      actions={
        <>
          <ChoiceFilter
            name={t.fields.state}
            value={state}
            choices={states}
            width={170}
            onChange={(state) => change({ state })}
          />
          {user.may("operator") && (
            <DialogButton
              variant="filled"
              leftSection={<Plus size={14} />}
              dialog={(close) => <ProposalDialog onClose={close} />}
            >
              {t.corrections.propose}
            </DialogButton>
          )}
        </>
      }
    >
      <ListWithPanel panel={id && <CorrectionPanel key={id} id={id} onClose={() => change({ id: null })} />}>
        <ListTable
          label={t.sections.corrections}
          list={list}
          columns={[
            { field: "id", width: 140 },
            { field: "type", width: 136 },
            { field: "state", width: 104 },
            { field: "reason", width: id ? 160 : 240 },
            !id && "entries",
            !id && { field: "proposer", width: 104 },
            !id && { field: "approver", width: 104 },
            !id && "proposed",
          ]}
          keyOf={(row) => row.id}
          openKey={id}
          onOpen={(row) => change({ id: row.id })}
          empty={<Empty {...(state ? t.common.noneFound : t.corrections.none)} />}
        />
      </ListWithPanel>
    </Page>
  );
}
