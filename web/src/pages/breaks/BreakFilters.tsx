import { Checkbox, Group } from "@mantine/core";
import { Search } from "lucide-react";
import { useRef } from "react";

import { useStatus } from "../../api/shared";
import type { Schemas } from "../../api/types";
import { useMessages } from "../../i18n/preferences";
import { ChoiceFilter, DayFilter, TextFilter } from "../../ui/filters";
import { useShortcuts } from "../../ui/useShortcuts";
import { useView } from "../../ui/useView";
import type { BreaksViewName } from "./view";

const states = ["open", "explained", "matched", "refunded", "written_off", "cleared", "superseded", "all"];
const kinds = [
  "amount_mismatch",
  "currency_mismatch",
  "status_mismatch",
  "time_mismatch",
  "fee_mismatch",
  "only_platform",
  "only_counterparty",
  "duplicate",
  "ambiguous",
  "corrected_in_vain",
];

/** The legs and currencies on offer are those of the day's status, and of the breaks that are `listed`. */
export function BreakFilters({ listed }: { listed: Schemas["Break"][] }) {
  const t = useMessages();
  const [view, change] = useView<BreaksViewName>();
  const status = useStatus().data;
  const keyInput = useRef<HTMLInputElement>(null);
  useShortcuts({ "/": () => keyInput.current?.select() });
  const bind = (name: BreaksViewName) => ({
    value: view[name],
    onChange: (value: string | null) => change({ [name]: value }),
  });
  const currencies = [...new Set([...(status?.at_risk ?? []), ...listed].map((one) => one.currency))]
    .filter(Boolean)
    .sort();
  const legs = [...new Set([...(status?.legs ?? []), ...listed].map((one) => one.leg))].sort();
  return (
    <Group gap={6} role="search">
      <TextFilter
        name={t.breaks.exactKey}
        width={156}
        leftSection={<Search size={14} />}
        ref={keyInput}
        {...bind("key")}
      />
      <ChoiceFilter
        name={t.fields.state}
        width={108}
        choices={states}
        required
        {...bind("state")}
        value={view.state ?? "open"}
      />
      <ChoiceFilter name={t.fields.kind} width={156} choices={kinds} {...bind("kind")} />
      <ChoiceFilter name={t.fields.leg} width={100} choices={legs} verbatim {...bind("leg")} />
      <ChoiceFilter name={t.fields.currency} width={100} choices={currencies} verbatim {...bind("currency")} />
      <DayFilter name={t.breaks.from} width={116} {...bind("from")} />
      <DayFilter name={t.breaks.to} width={116} {...bind("to")} />
      <TextFilter name={t.breaks.atLeast} width={80} {...bind("at_least")} />
      <TextFilter name={t.fields.assignee} width={84} {...bind("assignee")} />
      <Checkbox
        ml={4}
        label={t.breaks.flagged}
        checked={Boolean(view.flagged)}
        onChange={(event) => change({ flagged: event.target.checked ? "yes" : null })}
      />
    </Group>
  );
}
