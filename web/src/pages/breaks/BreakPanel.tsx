import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";

import { answer, api } from "../../api/client";
import type { Answer } from "../../api/types";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { History } from "../../ui/History";
import { Inset, Part, SidePanel } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { SimpleTable } from "../../ui/SimpleTable";
import { Loaded, Loading } from "../../ui/states";
import { Summary } from "../../ui/Summary";
import { linkTo } from "../../ui/useView";
import { Amount, Muted, State, Term } from "../../ui/values";
import { BreakActions } from "./BreakActions";
import { Sides } from "./Sides";

type Shown = Answer<"/v1/breaks/{id}">;

function Related({ id, trace }: { id: number; trace: Answer<"/v1/trace"> }) {
  const t = useMessages();
  const others = trace.breaks.filter((other) => other.id !== id);
  return (
    <>
      {trace.corrections.length > 0 && (
        <Part title={t.sections.corrections}>
          <SimpleTable
            label={t.sections.corrections}
            rows={trace.corrections}
            columns={[
              { field: "id", cell: ({ id }) => <Link to={linkTo("/corrections", { id })}>{id}</Link> },
              "type",
              "state",
              "proposer",
            ]}
          />
        </Part>
      )}
      {others.length > 0 && (
        <Part title={t.breaks.others}>
          <SimpleTable
            label={t.breaks.others}
            rows={others}
            columns={[
              { field: "key", cell: ({ id, key }) => <Link to={linkTo("/breaks", { id })}>{key}</Link> },
              "leg",
              "kind",
              "state",
            ]}
          />
        </Part>
      )}
      {trace.entries.length > 0 && (
        <Part title={t.breaks.inLedger}>
          <SimpleTable
            label={t.breaks.inLedger}
            rows={trace.entries}
            columns={[
              { field: "id", title: t.fields.entry },
              "account",
              { field: "amount", cell: (leg) => <Amount value={leg.amount} currency={leg.currency} signed /> },
            ]}
          />
        </Part>
      )}
    </>
  );
}

function BreakDetail({ shown, takesKeys }: { shown: Shown; takesKeys: boolean }) {
  const t = useMessages();
  const user = useUser();
  const key = shown.key;
  const trace = useQuery({
    queryKey: ["trace", key],
    queryFn: ({ signal }) => answer(api.GET("/v1/trace", { params: { query: { key } }, signal })),
    enabled: key !== "",
  });
  const money = (field: "difference" | "remaining") => ({
    field,
    cell: () => <Amount value={shown[field]} currency={shown.currency} signed />,
  });
  return (
    <>
      <Summary of={shown} columns={[money("difference"), money("remaining"), "leg", "day", "assignee"]} />
      <Inset>
        {shown.flagged === "yes" && <Notice tone="warn">{t.breaks.whyFlagged}</Notice>}
        {user.may("operator") && <BreakActions target={{ breaks: [shown] }} takesKeys={takesKeys} />}
        <ProblemNotice error={trace.error} retry={() => void trace.refetch()} />
      </Inset>
      {trace.isLoading ? <Loading /> : <Sides shown={shown} records={trace.data?.records ?? []} />}
      {trace.data && <Related id={shown.id} trace={trace.data} />}
      <History events={shown.history.map(({ time, event, user, note }) => ({ time, what: event, who: user, note }))} />
    </>
  );
}

export function BreakPanel({ id, takesKeys, onClose }: { id: number; takesKeys: boolean; onClose: () => void }) {
  const t = useMessages().breaks;
  const query = useQuery({
    queryKey: ["break", id],
    queryFn: ({ signal }) => answer(api.GET("/v1/breaks/{id}", { params: { path: { id } }, signal })),
  });
  const standing = query.data && (
    <>
      <Term value={query.data.kind} /> <State value={query.data.state} />
    </>
  );
  return (
    <SidePanel
      title={query.data?.key || t.numbered(id)}
      note={standing}
      actions={query.data?.key && <Muted>{t.numbered(id)}</Muted>}
      onClose={onClose}
    >
      <Loaded query={query}>{(shown) => <BreakDetail key={id} shown={shown} takesKeys={takesKeys} />}</Loaded>
    </SidePanel>
  );
}
