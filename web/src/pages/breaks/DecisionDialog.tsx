import { Checkbox, Text, TextInput } from "@mantine/core";

import { answer, api } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useAction } from "../../api/useAction";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { FormDialog, type FormValues } from "../../ui/FormDialog";
import type { BreakFilter } from "./view";

export type Decision = "assign" | "note" | "explain" | "reopen" | "match" | "unmatch";

export type BreakTarget = { breaks: Pick<Schemas["Break"], "id" | "state">[] } | { filter: BreakFilter; count: number };

function decide(decision: Decision, target: BreakTarget, { note, person = "", allow_difference }: FormValues) {
  const ids = "breaks" in target ? target.breaks.flatMap((one) => one.id ?? []) : undefined;
  const which = "filter" in target ? target.filter : { ids };
  switch (decision) {
    case "assign":
      return api.POST("/v1/breaks/assign", { body: { ...which, person } });
    case "match":
      return api.POST("/v1/breaks/match", { body: { ids, note, allow_difference: Boolean(allow_difference) } });
    case "note":
    case "explain":
      return api.POST(`/v1/breaks/${decision}`, { body: { ...which, note: note ?? "" } });
    default:
      return api.POST(`/v1/breaks/${decision}`, { body: { ...which, note } });
  }
}

interface DecisionDialogProps {
  decision: Decision;
  target: BreakTarget;
  onDone?: () => void;
  onClose: () => void;
}

export function DecisionDialog({ decision, target, onDone, onClose }: DecisionDialogProps) {
  const t = useMessages();
  const user = useUser();
  const action = useAction(
    (values: FormValues) => answer(decide(decision, target, values)),
    ({ changed }) => {
      onDone?.();
      return t.breaks.changed(changed);
    },
  );
  const name = t.breaks.actions[decision];
  const count = "filter" in target ? target.count : target.breaks.length;
  return (
    <FormDialog title={`${name} · ${t.breaks.count(count)}`} submitLabel={name} action={action} onClose={onClose}>
      <Text c="dimmed" size="sm">
        {t.breaks.effects[decision]}
      </Text>
      {decision === "assign" ? (
        <TextInput
          name="person"
          label={t.fields.assignee}
          defaultValue={user.name}
          onFocus={(event) => event.target.select()}
          data-autofocus
        />
      ) : (
        <TextInput
          name="note"
          label={t.fields.note}
          required={decision === "note" || decision === "explain"}
          data-autofocus
        />
      )}
      {decision === "match" && <Checkbox name="allow_difference" label={t.breaks.allowDifference} />}
    </FormDialog>
  );
}
