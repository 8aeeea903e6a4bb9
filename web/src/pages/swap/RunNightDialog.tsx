import { Text } from "@mantine/core";
import { useState } from "react";

import { answer, api } from "../../api/client";
import { useStatus } from "../../api/shared";
import type { Schemas } from "../../api/types";
import { useAction } from "../../api/useAction";
import { useMessages } from "../../i18n/preferences";
import { DayFilter } from "../../ui/filters";
import { FormDialog } from "../../ui/FormDialog";

interface RunNightDialogProps {
  day: string | undefined;
  onRun: (day: string) => void;
  onClose: () => void;
}

export function RunNightDialog({ day: shownDay, onRun, onClose }: RunNightDialogProps) {
  const t = useMessages();
  const [chosen, choose] = useState<string | null>(null);
  const dayToClose = useStatus().data?.day;
  const day = chosen ?? shownDay ?? dayToClose ?? "";
  const action = useAction<Schemas["SwapRun"], unknown>(
    () => answer(api.POST("/v1/swap/runs", { body: { day } })),
    (run) => {
      onRun(day);
      return run.already_settled ? t.swap.settledBefore(run.difference_count) : t.swap.settled(run.positions);
    },
  );
  return (
    <FormDialog title={t.swap.runNight} submitLabel={t.swap.run} action={action} onClose={onClose}>
      <Text c="dimmed" size="sm">
        {t.swap.runEffect}
      </Text>
      <DayFilter name={t.fields.night} value={day} onChange={choose} labelled required />
    </FormDialog>
  );
}
