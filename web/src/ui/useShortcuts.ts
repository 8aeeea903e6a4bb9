import { useWindowEvent } from "@mantine/hooks";

const takesKeys = "textarea, input:not([type=checkbox], [type=radio]), [role=menu]";

/** Single keys that act from anywhere on the page, unless the user is typing or a dialog is open. */
export function useShortcuts(actions: Partial<Record<string, () => void>>) {
  useWindowEvent("keydown", (event) => {
    const act = actions[event.key];
    if (!act || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.target instanceof Element && event.target.closest(`${takesKeys}, [role=dialog]`)) return;
    if (document.querySelector("[aria-modal=true]")) return;
    event.preventDefault();
    act();
  });
}
