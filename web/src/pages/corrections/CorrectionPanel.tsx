import { useQuery } from "@tanstack/react-query";
import { Link } from "react-router";

import { answer, api } from "../../api/client";
import type { Schemas } from "../../api/types";
import { useMessages, useTerm, wordingOf } from "../../i18n/preferences";
import { Facts } from "../../ui/Facts";
import { History } from "../../ui/History";
import { SidePanel } from "../../ui/layout";
import { Loaded } from "../../ui/states";
import { linkTo } from "../../ui/useView";
import { State } from "../../ui/values";
import { CorrectionSteps } from "./CorrectionSteps";
import { Preview } from "./Preview";

const progressRefreshMs = 2000;

function Parameter({ name, value }: { name: string; value: string }) {
  if (name === "correction") return <Link to={linkTo("/corrections", { id: value })}>{value}</Link>;
  if (name !== "breaks") return value;
  return value.split(",").map((id) => (
    <span key={id}>
      <Link to={linkTo("/breaks", { id })}>{id}</Link>{" "}
    </span>
  ));
}

function Request({ correction }: { correction: Schemas["Correction"] }) {
  const t = useMessages().corrections;
  const parameters = Object.entries(correction.parameters).map(([name, value]) => ({
    title: wordingOf(t.inputs, name.replaceAll("-", "_")),
    cell: () => <Parameter name={name} value={value} />,
  }));
  const isBatched = !/\/[01]$/.test(correction.batches);
  return (
    <Facts
      of={correction}
      columns={["reason", ...parameters, "ticket", "proposer", "approver", isBatched && "batches"]}
    />
  );
}

export function CorrectionPanel({ id, onClose }: { id: string; onClose: () => void }) {
  const term = useTerm();
  const query = useQuery({
    queryKey: ["correction", id],
    queryFn: () => answer(api.GET("/v1/corrections/{id}", { params: { path: { id } } })),
    refetchInterval: ({ state: { data } }) =>
      (data?.state === "approved" || data?.state === "running") && progressRefreshMs,
  });
  const standing = query.data && (
    <>
      {term(query.data.type)} <State value={query.data.state} />
    </>
  );
  return (
    <SidePanel title={id} note={standing} onClose={onClose}>
      <Loaded query={query}>
        {(correction) => (
          <>
            <Request correction={correction} />
            <CorrectionSteps id={id} correction={correction} />
            <Preview correction={correction} />
            <History
              events={correction.history.map(({ time, state, user, note }) => ({ time, what: state, who: user, note }))}
            />
          </>
        )}
      </Loaded>
    </SidePanel>
  );
}
