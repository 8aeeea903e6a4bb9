import { useQuery } from "@tanstack/react-query";

import { answer, api } from "../../api/client";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DialogButton } from "../../ui/DialogButton";
import { Facts } from "../../ui/Facts";
import { Inset, SidePanel } from "../../ui/layout";
import { Notice } from "../../ui/Notice";
import { Loaded } from "../../ui/states";
import { Amount, State } from "../../ui/values";
import { ProposalDialog } from "../corrections/ProposalDialog";
import classes from "./Swap.module.css";

/** One charge with its working, as the server writes it out. */
export function ChargePanel({ day, position, onClose }: { day: string; position: string; onClose: () => void }) {
  const t = useMessages();
  const query = useQuery({
    queryKey: ["swap charge", day, position],
    queryFn: () => answer(api.GET("/v1/swap/charges/{position}", { params: { path: { position }, query: { day } } })),
  });
  const resettle = useUser().may("operator") && (
    <DialogButton dialog={(close) => <ProposalDialog type="resettle" given={{ day }} onClose={close} />}>
      {t.terms.resettle}
    </DialogButton>
  );
  return (
    <SidePanel title={position} note={query.data && <State value={query.data.state} />} onClose={onClose}>
      <Loaded query={query}>
        {(facts) => (
          <>
            <Inset>
              <div className={classes.formula}>
                {facts.formula}
                <b>
                  {facts.formula && "= "}
                  <Amount value={facts.amount} currency={facts.currency} signed />
                </b>
              </div>
              {facts.amount_today && (
                <Notice tone="warn" action={resettle}>
                  {t.swap.wouldDiffer}
                </Notice>
              )}
              {facts.note && <Notice tone="warn">{facts.note}</Notice>}
            </Inset>
            <Facts
              of={facts}
              columns={[
                "exactly",
                { field: "days", kind: "text" },
                "account",
                "symbol",
                "side",
                "lots",
                "mode",
                { field: "cutoff", kind: "time" },
                "posted",
                "accrued",
                "amount_today",
              ]}
            />
          </>
        )}
      </Loaded>
    </SidePanel>
  );
}
