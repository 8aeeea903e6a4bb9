// The controls of a toolbar. Each shows its name as a placeholder while it is empty.
import { Select, TextInput, type TextInputProps } from "@mantine/core";
import { DateInput, MonthPickerInput } from "@mantine/dates";
import { useDebouncedCallback } from "@mantine/hooks";
import { useState, type Ref } from "react";

import { useTerm } from "../i18n/preferences";

const typingPauseMs = 250;

interface FilterProps {
  name: string;
  value: string | undefined;
  onChange: (value: string | null) => void;
  width?: number;
  /** It cannot be emptied. */
  required?: boolean;
}

export function TextFilter({
  name,
  value = "",
  onChange,
  width = 200,
  ...input
}: FilterProps & Pick<TextInputProps, "leftSection"> & { ref?: Ref<HTMLInputElement> }) {
  // What is being typed, until it is handed on.
  const [draft, setDraft] = useState<string>();
  const commit = useDebouncedCallback((text: string) => onChange(text.trim()), typingPauseMs);
  return (
    <TextInput
      aria-label={name}
      placeholder={name}
      w={width}
      value={draft ?? value}
      onChange={(event) => {
        setDraft(event.target.value);
        commit(event.target.value);
      }}
      onBlur={() => {
        commit.flush();
        setDraft(undefined);
      }}
      onKeyDown={(event) => {
        if (event.key === "Enter" || event.key === "Escape") event.currentTarget.blur();
      }}
      {...input}
    />
  );
}

interface ChoiceProps extends FilterProps {
  choices: readonly string[];
  /** The choices are users' names for things, not the server's terms. */
  verbatim?: boolean;
}

export function ChoiceFilter({ name, value, onChange, choices, verbatim, required, width = 140 }: ChoiceProps) {
  const term = useTerm();
  const all = new Set(value ? [...choices, value] : choices);
  return (
    <Select
      aria-label={name}
      placeholder={name}
      w={width}
      data={[...all].map((choice) => ({ value: choice, label: verbatim ? choice : term(choice) }))}
      value={value ?? null}
      onChange={onChange}
      clearable={!required}
      clearSectionMode="clear"
      allowDeselect={!required}
      maxDropdownHeight={340}
      comboboxProps={{ width: "max-content", position: "bottom-start", styles: { dropdown: { minWidth: width } } }}
    />
  );
}

/** Only a whole date counts, so that nothing is asked for halfway through typing one. */
function wholeDate(text: string): string | null {
  return /^\d{4}-\d\d-\d\d$/.test(text) && !isNaN(Date.parse(text)) ? text : null;
}

export function DayFilter({
  name,
  value,
  onChange,
  required,
  labelled,
  width = 124,
}: FilterProps & { labelled?: boolean }) {
  return (
    <DateInput
      label={labelled && name}
      aria-label={name}
      placeholder={name}
      w={width}
      value={wholeDate(value ?? "")}
      onChange={onChange}
      dateParser={wholeDate}
      clearable={!required}
    />
  );
}

export function MonthFilter({ name, value = "", onChange, width = 104 }: FilterProps) {
  return (
    <MonthPickerInput
      aria-label={name}
      w={width}
      value={wholeDate(`${value}-01`)}
      onChange={(day) => onChange(day && day.slice(0, 7))}
    />
  );
}
