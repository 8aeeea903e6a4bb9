import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";

import { answer, api } from "../../api/client";
import { useAction } from "../../api/useAction";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { Facts } from "../../ui/Facts";
import { History } from "../../ui/History";
import { Inset, SidePanel } from "../../ui/layout";
import { ProblemNotice } from "../../ui/ProblemNotice";
import { Loaded } from "../../ui/states";
import { State } from "../../ui/values";

const refreshMs = 3000;

export function JobPanel({ job, onClose }: { job: number; onClose: () => void }) {
  const t = useMessages().jobs;
  const user = useUser();
  const params = { path: { job } };
  const query = useQuery({
    queryKey: ["job", job],
    queryFn: () => answer(api.GET("/v1/jobs/{job}", { params })),
    refetchInterval: ({ state }) => state.data?.state !== "done" && refreshMs,
  });
  const retry = useAction(
    () => answer(api.POST("/v1/jobs/{job}/retry", { params })),
    () => t.queuedAgain(job),
  );
  const state = query.data?.state;
  const retryButton = user.may("operator") &&
    (state === "dead" || state === "waiting" || (state === "queued" && query.data?.failures !== 0)) && (
      <Button loading={retry.isPending} onClick={() => retry.mutate()}>
        {t.runNow}
      </Button>
    );
  return (
    <SidePanel title={t.numbered(job)} note={state && <State value={state} />} actions={retryButton} onClose={onClose}>
      <Inset>
        <ProblemNotice error={retry.error} />
      </Inset>
      <Loaded query={query}>
        {(shown) => (
          <>
            <Facts of={shown} columns={["kind", "day", "detail", "failures", "due", "message"]} />
            <History
              events={shown.history.map(({ time, state, worker, message }) => ({
                time,
                what: state,
                who: worker,
                note: message,
              }))}
            />
          </>
        )}
      </Loaded>
    </SidePanel>
  );
}
