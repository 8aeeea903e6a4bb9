import { Button, type ButtonProps } from "@mantine/core";
import { useState, type ReactNode } from "react";

interface DialogButtonProps extends ButtonProps {
  dialog: (close: () => void) => ReactNode;
}

/** The dialog exists only while it is open, so it starts empty each time. */
export function DialogButton({ dialog, ...button }: DialogButtonProps) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <Button variant="default" onClick={() => setOpen(true)} {...button} />
      {isOpen && dialog(() => setOpen(false))}
    </>
  );
}
