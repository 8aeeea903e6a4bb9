import { Button, Center, Code, Group, Paper, PasswordInput, Stack, Text, Title } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { answer, api } from "../api/client";
import { Problem } from "../api/problem";
import { useMessages } from "../i18n/preferences";
import { LanguageChoice } from "../shell/LanguageChoice";
import { ProblemNotice } from "../ui/ProblemNotice";
import { keepToken } from "./token";

async function signIn(token: string) {
  // A header cannot carry other characters, and no token has them.
  if (!/^[!-~]+$/.test(token)) throw new Problem(401);
  await answer(api.GET("/v1/me", { headers: { Authorization: `Bearer ${token}` } }));
  keepToken(token);
}

export function SignIn() {
  const t = useMessages().session;
  const [token, setToken] = useState("");
  const attempt = useMutation({ mutationFn: signIn });
  const isRefused = attempt.error instanceof Problem && attempt.error.status === 401;
  return (
    <Center component="main" h="100dvh">
      <title>Clearday</title>
      <Stack w={380} align="stretch">
        <Paper
          component="form"
          withBorder
          radius="md"
          p="xl"
          onSubmit={(event) => {
            event.preventDefault();
            attempt.mutate(token.trim());
          }}
        >
          <Stack>
            <Group gap="sm">
              <img src="/logo.svg" alt="" width={32} height={32} />
              <Title size="h3">Clearday</Title>
            </Group>
            <PasswordInput
              label={t.token}
              value={token}
              onChange={(event) => setToken(event.target.value)}
              error={isRefused && t.refused}
              autoComplete="off"
              autoFocus
            />
            {!isRefused && <ProblemNotice error={attempt.error} />}
            <Button type="submit" size="sm" loading={attempt.isPending} disabled={!token.trim()}>
              {t.signIn}
            </Button>
            <Text c="dimmed" size="sm">
              {t.whereFrom} <Code display="inline-block">clearday users add</Code>
            </Text>
          </Stack>
        </Paper>
        <Center>
          <LanguageChoice />
        </Center>
      </Stack>
    </Center>
  );
}
