import { Button, Group, Textarea } from "@mantine/core";
import { useSessionStorage } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { Database, Play } from "lucide-react";

import { answer, api } from "../../api/client";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DownloadButtons } from "../../ui/DownloadButtons";
import { Inset, ListWithPanel, Page, Toolbar } from "../../ui/layout";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { mostResultRows, ResultTable, RowCount } from "../../ui/ResultTable";
import { Empty, Loading } from "../../ui/states";
import { Muted } from "../../ui/values";
import { examples } from "./examples";

const monospace = { fontFamily: "var(--mantine-font-family-monospace)" };

export function SqlPage() {
  const t = useMessages();
  // Not in the address: a link should not be able to put a query under someone's token.
  const [text, setText] = useSessionStorage({
    key: `clearday.sql.${useUser().name}`,
    defaultValue: examples.records,
    getInitialValueInEffect: false,
  });
  const run = useMutation({
    mutationFn: (query: string) =>
      answer(api.POST("/v1/sql", { params: { query: { limit: mostResultRows } }, body: { query } })),
  });
  const mayRun = text.trim() !== "" && !run.isPending;
  return (
    <Page fills title={t.sections.sql} note={t.sql.readOnly}>
      <Textarea
        aria-label={t.sql.query}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={(event) => {
          if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && mayRun) run.mutate(text);
        }}
        rows={7}
        resize="vertical"
        radius="md"
        spellCheck={false}
        styles={{ input: { ...monospace, padding: "10px 16px" } }}
      />
      <Group gap={4}>
        <Button
          leftSection={<Play size={14} />}
          loading={run.isPending}
          disabled={!text.trim()}
          onClick={() => run.mutate(text)}
          mr={6}
        >
          {t.sql.run}
        </Button>
        <Muted>Ctrl+Enter</Muted>
        <Group gap={2} ml="auto">
          <Muted>{t.sql.examples}</Muted>
          {Object.entries(examples).map(([view, query]) => (
            <Button
              key={view}
              variant="subtle"
              size="compact-xs"
              fw={400}
              style={monospace}
              onClick={() => setText(query)}
            >
              {view}
            </Button>
          ))}
        </Group>
      </Group>
      <ListWithPanel>
        {run.isIdle && <Empty {...t.sql.notRun} icon={Database} />}
        {run.isPending && <Loading />}
        <Inset>
          <ProblemNotice error={run.error} />
        </Inset>
        {run.isSuccess && (
          <>
            <Toolbar title={t.common.result}>
              <RowCount table={run.data} />
              <DownloadButtons
                name="query"
                formats={["csv", "xlsx"]}
                request={(download) =>
                  api.POST("/v1/sql", {
                    params: { query: { download } },
                    body: { query: run.variables },
                    parseAs: "blob",
                  })
                }
              />
            </Toolbar>
            <ResultTable table={run.data} />
          </>
        )}
      </ListWithPanel>
    </Page>
  );
}
