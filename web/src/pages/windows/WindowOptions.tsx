import { Autocomplete, Button, Group, Select } from "@mantine/core";
import { useEffect, useState } from "react";

import type { QueryOf } from "../../api/types";
import { readLines } from "../../format/readLines";
import { knownZones } from "../../format/time";
import { useMessages, usePreferences } from "../../i18n/preferences";
import { valuesOf } from "../../ui/FormDialog";

export type WindowQuery = QueryOf<"/v1/windows", "post">;

const calendarPeriods = ["hour", "day", "week", "month"];
const sizes = [...calendarPeriods, "1s", "5s", "1m", "15m"];

/** Only suggestions, from a delimited file's first line. Any name can be typed. */
function useColumnNames(file: File) {
  const [names, setNames] = useState<string[]>([]);
  useEffect(() => {
    void readLines(file, [1]).then((lines) => {
      const header = lines.get(1)?.split(/[,;\t]/) ?? [];
      setNames([...new Set(header.map((name) => name.replaceAll('"', "").trim()))].filter(Boolean));
    });
  }, [file]);
  return names;
}

interface WindowOptionsProps {
  file: File;
  isPending: boolean;
  onSubmit: (query: WindowQuery) => void;
}

export function WindowOptions({ file, isPending, onSubmit }: WindowOptionsProps) {
  const t = useMessages().windows;
  const { zone } = usePreferences();
  const names = useColumnNames(file);
  const suggest = (name: "time" | "key" | "sum" | "size", data: string[], defaultValue?: string) => (
    <Autocomplete
      key={`${name} ${defaultValue ?? ""}`}
      name={name}
      label={t.options[name]}
      data={data}
      filter={({ options }) => options}
      defaultValue={defaultValue}
      required={name === "time" || name === "size"}
      flex={1}
    />
  );
  const named = (pattern: RegExp) => names.find((name) => pattern.test(name));
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        const { time, unit, size = "", zone, key, sum } = valuesOf(event.currentTarget);
        onSubmit({
          time,
          unit,
          zone,
          sum,
          key: key ? [key] : undefined,
          ...(calendarPeriods.includes(size) ? { period: size } : { size }),
        });
      }}
    >
      <Group gap="xs" align="flex-end">
        {suggest("time", names, named(/time/i))}
        <Select
          name="unit"
          label={t.options.unit}
          placeholder={t.asText}
          data={["s", "ms", "us", "ns"]}
          clearable
          flex={1}
        />
        {suggest("size", sizes, "hour")}
        <Select
          name="zone"
          label={t.options.zone}
          data={knownZones}
          defaultValue={zone}
          allowDeselect={false}
          comboboxProps={{ keepMounted: false }}
          searchable
          flex={1.3}
        />
        {suggest("key", names, named(/^currency$/i))}
        {suggest("sum", names, named(/^amount$/i))}
        <Button type="submit" loading={isPending}>
          {t.draw}
        </Button>
      </Group>
    </form>
  );
}
