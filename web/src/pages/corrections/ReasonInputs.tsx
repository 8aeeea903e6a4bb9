// What every proposal has in common, an undo included.
import { SimpleGrid, TextInput } from "@mantine/core";
import { useState } from "react";
import { useNavigate } from "react-router";

import { randomHex } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useAction } from "../../api/useAction";
import { useMessages } from "../../i18n/preferences";
import type { FormValues } from "../../ui/FormDialog";
import { linkTo } from "../../ui/useView";

export function ReasonInputs({ prefix, takesFocus }: { prefix: string; takesFocus: boolean }) {
  const t = useMessages();
  // Kept while the dialog is open, so that submitting twice cannot make two corrections.
  const [suffix] = useState(() => randomHex(3));
  return (
    <>
      <TextInput
        name="reason"
        label={t.fields.reason}
        placeholder={t.corrections.reasonHint}
        required
        autoComplete="off"
        data-autofocus={takesFocus || undefined}
      />
      <SimpleGrid cols={2} spacing="sm">
        <TextInput key={prefix} name="id" label={t.fields.id} defaultValue={`${prefix}-${suffix}`} required />
        <TextInput name="ticket" label={t.fields.ticket} autoComplete="off" />
      </SimpleGrid>
    </>
  );
}

/** Makes the proposal, and then shows its preview. */
export function useProposal(propose: (values: FormValues) => Promise<Schemas["Correction"]>) {
  const navigate = useNavigate();
  return useAction(propose, ({ id }) => void navigate(linkTo("/corrections", { id })));
}
