import { Button, Group, Modal, Stack } from "@mantine/core";
import { useEffect, useState, type ReactNode } from "react";

import { useMessages } from "../i18n/preferences";
import { ProblemNotice } from "./ProblemNotice";

/** The named inputs of a form that are not empty. */
export type FormValues = Partial<Record<string, string>>;

export function valuesOf(form: HTMLFormElement): FormValues {
  const entries = [...new FormData(form)].map(
    ([name, value]) => [name, typeof value === "string" ? value.trim() : ""] as const,
  );
  return Object.fromEntries(entries.filter(([, value]) => value !== ""));
}

interface FormDialogProps {
  title: string;
  submitLabel: string;
  /** Made by useAction. The dialog stays open on a refusal, and shows it. */
  action: {
    mutate: (values: FormValues, then: { onSuccess: () => void }) => void;
    isPending: boolean;
    error: Error | null;
  };
  onClose: () => void;
  isDestructive?: boolean;
  children: ReactNode;
}

export function FormDialog({ title, submitLabel, action, onClose, isDestructive, children }: FormDialogProps) {
  const t = useMessages();
  // Modal gives the focus back when it is closed, but not when it is removed.
  const [opener] = useState(document.activeElement);
  useEffect(
    () => () => {
      if (opener instanceof HTMLElement) opener.focus();
    },
    [opener],
  );
  return (
    <Modal
      opened
      onClose={onClose}
      title={title}
      size={500}
      radius="md"
      closeOnClickOutside={false}
      closeButtonProps={{ "aria-label": t.common.close }}
      overlayProps={{ backgroundOpacity: 0.35 }}
      styles={{ title: { fontWeight: 600, fontSize: 15, overflowWrap: "anywhere" } }}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          if (!action.isPending) action.mutate(valuesOf(event.currentTarget), { onSuccess: onClose });
        }}
      >
        <Stack gap="sm">
          {children}
          <ProblemNotice error={action.error} />
          <Group justify="flex-end" gap="xs" mt="xs">
            <Button variant="default" onClick={onClose}>
              {t.common.cancel}
            </Button>
            <Button type="submit" color={isDestructive ? "red.9" : undefined} loading={action.isPending}>
              {submitLabel}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
  );
}
