import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { Lock } from "lucide-react";

import { allRows } from "../../api/allRows";
import { answer, api } from "../../api/client";
import { useAction } from "../../api/useAction";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DialogButton } from "../../ui/DialogButton";
import { FormDialog } from "../../ui/FormDialog";
import { State } from "../../ui/values";

function LockDialog({ month, onClose }: { month: string; onClose: () => void }) {
  const t = useMessages().monthEnd;
  const action = useAction<unknown, unknown>(
    () => answer(api.POST("/v1/periods/{month}/lock", { params: { path: { month } } })),
    () => t.locked(month),
  );
  return (
    <FormDialog title={`${t.lock} · ${month}`} submitLabel={t.lock} action={action} onClose={onClose}>
      <Text size="sm">{t.lockEffect}</Text>
    </FormDialog>
  );
}

export function MonthLock({ month }: { month: string }) {
  const t = useMessages().monthEnd;
  const user = useUser();
  const periods = useQuery({
    queryKey: ["periods"],
    queryFn: () => allRows((query) => answer(api.GET("/v1/periods", { params: { query } }))),
  });
  const state = periods.data?.find((period) => period.month === month)?.state;
  if (state === "locked") return <State value={state} />;
  return (
    state &&
    user.may("operator") && (
      <DialogButton leftSection={<Lock size={14} />} dialog={(close) => <LockDialog month={month} onClose={close} />}>
        {t.lock}
      </DialogButton>
    )
  );
}
