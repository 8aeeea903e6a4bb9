import { useQuery } from "@tanstack/react-query";
import { useNavigate } from "react-router";

import { answer, api } from "../../api/client";
import { usePagedList } from "../../api/usePagedList";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import { DialogButton } from "../../ui/DialogButton";
import { Facts } from "../../ui/Facts";
import { Part, SidePanel } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { Empty, Loaded } from "../../ui/states";
import { Summary } from "../../ui/Summary";
import { linkTo } from "../../ui/useView";
import { Amount } from "../../ui/values";
import { ProposalDialog } from "../corrections/ProposalDialog";

function StatementHistory({ account }: { account: string }) {
  const t = useMessages();
  const navigate = useNavigate();
  const list = usePagedList(["statements of", account], (paging, signal) =>
    answer(api.GET("/v1/accounts/{account}/statements", { params: { path: { account }, query: paging }, signal })),
  );
  return (
    <Part title={t.sections.statements} fills>
      <ListTable
        label={t.sections.statements}
        list={list}
        columns={[
          { field: "period", width: 116 },
          { field: "credits", width: 104 },
          { field: "debits", width: 104 },
          { field: "closing", width: 112 },
          "revision",
        ]}
        onOpen={({ period }) => void navigate(linkTo("/statements", { period, account }))}
        isSecondary
        empty={<Empty {...t.statements.noneYet} />}
      />
    </Part>
  );
}

export function AccountPanel({ account, onClose }: { account: string; onClose: () => void }) {
  const t = useMessages().accounts;
  const user = useUser();
  const query = useQuery({
    queryKey: ["account", account],
    queryFn: async () => {
      const only = { params: { query: { account } } };
      const [terms, balances] = await Promise.all([
        answer(api.GET("/v1/accounts", only)),
        answer(api.GET("/v1/balances", only)),
      ]);
      return terms.items[0] ? { ...terms.items[0], balance: balances.items[0]?.balance } : null;
    },
  });
  const adjust = user.may("operator") && (
    <DialogButton dialog={(close) => <ProposalDialog type="adjust" given={{ account }} onClose={close} />}>
      {t.adjust}
    </DialogButton>
  );
  return (
    <SidePanel title={account} note={query.data?.name} actions={adjust} onClose={onClose}>
      <Loaded query={query}>
        {(found) =>
          found === null ? (
            <Empty {...t.unknown} />
          ) : (
            <>
              <Summary
                of={found}
                columns={[
                  { field: "balance", cell: () => <Amount value={found.balance} currency={found.currency} /> },
                  "type",
                  "timezone",
                  { field: "cutoff", title: found.cutoff_ends_day === "yes" ? t.dayEnds : t.dayStarts },
                ]}
              />
              <Facts of={found} columns={["owner", "control", "floor"]} />
              <StatementHistory account={account} />
            </>
          )
        }
      </Loaded>
    </SidePanel>
  );
}
