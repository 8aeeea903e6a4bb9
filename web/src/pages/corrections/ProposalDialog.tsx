import { Checkbox, Select, SimpleGrid, Text, TextInput } from "@mantine/core";
import { useState } from "react";

import { Problem } from "../../api/problem";
import { useMessages, useTerm } from "../../i18n/preferences";
import { FileDrop } from "../../ui/FileDrop";
import { FormDialog } from "../../ui/FormDialog";
import {
  isFlag,
  proposalTypes,
  propose,
  proposeWithFile,
  takesFile,
  type ProposalInput,
  type ProposalType,
} from "./proposalTypes";
import { ReasonInputs, useProposal } from "./ReasonInputs";

const allTypes = Object.keys(proposalTypes) as ProposalType[];

interface ProposalDialogProps {
  /** With none, the user chooses. */
  type?: ProposalType;
  given?: Partial<Record<ProposalInput, string>>;
  onClose: () => void;
}

export function ProposalDialog({ type: fixedType, given, onClose }: ProposalDialogProps) {
  const t = useMessages();
  const term = useTerm();
  const [type, setType] = useState(fixedType ?? "adjust");
  const [file, setFile] = useState<File>();
  const action = useProposal((values) => {
    if (!takesFile(type)) return propose(type, values);
    if (!file) throw new Problem(400, { code: "bad_usage", detail: t.corrections.needsFile });
    return proposeWithFile(type, values, file);
  });
  const required: readonly ProposalInput[] = proposalTypes[type].required;
  const inputs = [...required, ...proposalTypes[type].optional];
  const examples: Partial<Record<ProposalInput, string>> = t.corrections.examples;
  return (
    <FormDialog
      title={fixedType ? t.corrections.proposeA(term(type)) : t.corrections.propose}
      submitLabel={t.corrections.submit}
      action={action}
      onClose={onClose}
    >
      {!fixedType && (
        <Select
          label={t.fields.type}
          data={allTypes.map((value) => ({ value, label: term(value) }))}
          value={type}
          onChange={(chosen) => {
            setType(allTypes.find((one) => one === chosen) ?? type);
            action.reset();
          }}
          maxDropdownHeight={420}
        />
      )}
      <Text c="dimmed" size="sm">
        {t.corrections.types[type]}
      </Text>
      {takesFile(type) && <FileDrop file={file} onFile={setFile} hint={t.corrections.fileHint} />}
      <SimpleGrid key={type} cols={2} spacing="sm">
        {inputs
          .filter((name) => !isFlag(name))
          .map((name) => (
            <TextInput
              key={name}
              name={name}
              label={t.corrections.inputs[name]}
              placeholder={examples[name]}
              defaultValue={given?.[name]}
              required={required.includes(name)}
              autoComplete="off"
            />
          ))}
      </SimpleGrid>
      <ReasonInputs prefix={type} takesFocus={fixedType !== undefined} />
      {inputs.filter(isFlag).map((name) => (
        <Checkbox key={name} name={name} label={t.corrections.inputs[name]} />
      ))}
    </FormDialog>
  );
}
