import { Button, Group } from "@mantine/core";
import { useState } from "react";

import { useMessages } from "../../i18n/preferences";
import { useShortcuts } from "../../ui/useShortcuts";
import { ProposalDialog } from "../corrections/ProposalDialog";
import { DecisionDialog, type BreakTarget, type Decision } from "./DecisionDialog";

type Action = Decision | "refund" | "write-off";

const mostBreaksInCorrection = 1000;
const keys: Partial<Record<Action, string>> = {
  assign: "a",
  note: "n",
  explain: "e",
  match: "m",
  refund: "r",
  "write-off": "w",
};

function actionsFor(target: BreakTarget): Action[] {
  const states = new Set("filter" in target ? [target.filter.state] : target.breaks.map((one) => one.state));
  const state = states.size === 1 ? [...states][0] : undefined;
  if (state === "explained") return ["note", "reopen"];
  if (state === "matched") return ["note", "unmatch"];
  if (state !== "open") return ["note"];
  // Matches and money need each break named.
  if ("filter" in target || target.breaks.length > mostBreaksInCorrection) return ["assign", "note", "explain"];
  return [
    "assign",
    "note",
    "explain",
    ...(target.breaks.length > 1 ? (["match"] as const) : []),
    "refund",
    "write-off",
  ];
}

/** What an operator can do with one break or many. Only one set of these on the page may take the keys. */
export function BreakActions({
  target,
  takesKeys,
  onDone,
}: {
  target: BreakTarget;
  takesKeys: boolean;
  onDone?: () => void;
}) {
  const t = useMessages().breaks;
  const [chosen, choose] = useState<Action>();
  const actions = actionsFor(target);
  useShortcuts(
    Object.fromEntries(
      actions.flatMap((action) => (takesKeys && keys[action] ? [[keys[action], () => choose(action)]] : [])),
    ),
  );
  const close = () => choose(undefined);
  const ids = "breaks" in target ? target.breaks.map((one) => one.id).join(",") : "";
  return (
    <Group gap={6}>
      {actions.map((action) => (
        <Button
          key={action}
          variant="default"
          px={10}
          title={keys[action]?.toUpperCase()}
          aria-keyshortcuts={keys[action]}
          onClick={() => choose(action)}
        >
          {t.actions[action]}
        </Button>
      ))}
      {chosen === "refund" || chosen === "write-off" ? (
        <ProposalDialog type={chosen} given={{ breaks: ids }} onClose={close} />
      ) : (
        chosen && <DecisionDialog decision={chosen} target={target} onDone={onDone} onClose={close} />
      )}
    </Group>
  );
}
