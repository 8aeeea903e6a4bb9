import { Button } from "@mantine/core";

import { Problem } from "../api/problem";
import { useMessages, wordingOf } from "../i18n/preferences";
import { Notice } from "./Notice";

/** The title is in the user's language. The detail is in the server's words. */
export function useProblemText() {
  const t = useMessages();
  return (error: Error) => ({
    title: wordingOf(t.problems, error instanceof Problem ? error.code : "internal"),
    detail: error.message || t.common.checkConnection,
  });
}

export function ProblemNotice({ error, retry }: { error: Error | null; retry?: () => void }) {
  const t = useMessages();
  const textOf = useProblemText();
  if (!error) return null;
  const { title, detail } = textOf(error);
  const action = retry && (
    <Button variant="default" onClick={retry}>
      {t.common.tryAgain}
    </Button>
  );
  return (
    <Notice tone="bad" title={title} action={action}>
      {detail}
    </Notice>
  );
}
