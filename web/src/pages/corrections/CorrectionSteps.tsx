import { Button, Checkbox, Group, Text, TextInput } from "@mantine/core";
import { Check, Undo2 } from "lucide-react";

import { answer, api } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useAction } from "../../api/useAction";
import { useMessages, useTerm } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DialogButton } from "../../ui/DialogButton";
import { FormDialog, type FormValues } from "../../ui/FormDialog";
import { Inset } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { ReasonInputs, useProposal } from "./ReasonInputs";

const typesWithNoUndo = ["undo", "policy", "rebuild"];

function useStepAction<Input>(step: (input: Input) => Promise<Schemas["Correction"]>) {
  const t = useMessages().corrections;
  const term = useTerm();
  // A failure is in the panel already, and is no cause for a cheerful message.
  return useAction(step, ({ id, state }) => (state === "failed" ? undefined : t.isNow(id, term(state))));
}

function StopDialog({ id, step, onClose }: { id: string; step: "reject" | "withdraw"; onClose: () => void }) {
  const t = useMessages();
  const action = useStepAction(({ reason }: FormValues) =>
    answer(api.POST(`/v1/corrections/{id}/${step}`, { params: { path: { id } }, body: { reason } })),
  );
  const name = t.corrections.steps[step];
  return (
    <FormDialog title={`${name} · ${id}`} submitLabel={name} action={action} onClose={onClose} isDestructive>
      <TextInput name="reason" label={t.fields.reason} data-autofocus />
    </FormDialog>
  );
}

function UndoDialog({ correction, onClose }: { correction: string; onClose: () => void }) {
  const t = useMessages().corrections;
  const action = useProposal(({ id = "", reason = "", ticket, allow_negative }) =>
    answer(
      api.POST("/v1/corrections/{correction}/undo", {
        params: { path: { correction } },
        body: { id, reason, ticket, allow_negative: Boolean(allow_negative) },
      }),
    ),
  );
  return (
    <FormDialog title={`${t.steps.undo} · ${correction}`} submitLabel={t.submit} action={action} onClose={onClose}>
      <Text c="dimmed" size="sm">
        {t.types.undo}
      </Text>
      <ReasonInputs prefix="undo" takesFocus />
      <Checkbox name="allow_negative" label={t.inputs.allow_negative} />
    </FormDialog>
  );
}

/** The next steps that this user may take, and why there is none where that is not plain. */
export function CorrectionSteps({ id, correction }: { id: string; correction: Schemas["Correction"] }) {
  const t = useMessages().corrections;
  const user = useUser();
  const direct = useStepAction((step: "approve" | "pause" | "resume") =>
    answer(api.POST(`/v1/corrections/{id}/${step}`, { params: { path: { id } }, body: {} })),
  );
  const isIn = (...states: string[]) => states.includes(correction.state);
  const isOwn = correction.proposer === user.name;
  const mayApprove = user.may("approver") && !isOwn;
  const hasPosted = !correction.batches.startsWith("0/");

  const directButton = (step: "approve" | "pause" | "resume") => (
    <Button
      variant={step === "pause" ? "default" : "filled"}
      leftSection={step === "approve" && <Check size={14} />}
      loading={direct.isPending && direct.variables === step}
      onClick={() => direct.mutate(step)}
    >
      {t.steps[step]}
    </Button>
  );
  const stopButton = (step: "reject" | "withdraw") => (
    <DialogButton dialog={(close) => <StopDialog id={id} step={step} onClose={close} />}>{t.steps[step]}</DialogButton>
  );
  return (
    <Inset>
      {correction.note && <Notice tone="warn">{correction.note}</Notice>}
      {isIn("failed") && <Notice tone="bad">{correction.history.at(-1)?.note}</Notice>}
      {isIn("proposed") && (
        <Notice tone="active">{mayApprove ? t.checkFirst : isOwn ? t.needsSomeoneElse : t.needsApprover}</Notice>
      )}
      <ProblemNotice error={direct.error} />
      {user.may("operator") && (
        <Group gap={6}>
          {isIn("proposed") && mayApprove && directButton("approve")}
          {isIn("approved", "running") && directButton("pause")}
          {(isIn("paused") || (isIn("failed") && hasPosted)) && directButton("resume")}
          {isIn("proposed") && isOwn && stopButton("withdraw")}
          {(isIn("proposed") ? mayApprove : isIn("paused") && user.may("approver")) && stopButton("reject")}
          {(isIn("done") || (hasPosted && !isIn("undone"))) && !typesWithNoUndo.includes(correction.type) && (
            <DialogButton
              leftSection={<Undo2 size={14} />}
              dialog={(close) => <UndoDialog correction={id} onClose={close} />}
            >
              {t.steps.undo}
            </DialogButton>
          )}
        </Group>
      )}
    </Inset>
  );
}
