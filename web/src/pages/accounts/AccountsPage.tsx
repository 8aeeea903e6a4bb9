import { Search } from "lucide-react";

import { answer, api } from "../../api/client";
import { usePagedList, type Paging } from "../../api/usePagedList";
import { useMessages } from "../../i18n/preferences";
import { DownloadButtons } from "../../ui/DownloadButtons";
import { TextFilter } from "../../ui/filters";
import { ListWithPanel, Page } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { Empty } from "../../ui/states";
import { useView } from "../../ui/useView";
import { Amount } from "../../ui/values";
import { AccountPanel } from "./AccountPanel";

/** The two lists have the same accounts in the same order, so a page's cursor is one for each. */
async function accountsWithBalances(search: string | undefined, { limit, cursor }: Paging, signal: AbortSignal) {
  const cursors = cursor ? (JSON.parse(cursor) as (string | null)[]) : [];
  const page = (index: number) => ({
    params: { query: { search, limit, cursor: cursors[index] ?? undefined } },
    signal,
  });
  const [accounts, balances] = await Promise.all([
    answer(api.GET("/v1/accounts", page(0))),
    answer(api.GET("/v1/balances", page(1))),
  ]);
  const balanceOf = new Map(balances.items.map((row) => [row.account, row.balance]));
  return {
    items: accounts.items.map((account) => ({ ...account, balance: balanceOf.get(account.id) })),
    next_cursor: accounts.next_cursor && JSON.stringify([accounts.next_cursor, balances.next_cursor]),
  };
}

export function AccountsPage() {
  const t = useMessages();
  const [{ search, account }, change] = useView<"search" | "account">();
  const list = usePagedList(["accounts", search], (paging, signal) => accountsWithBalances(search, paging, signal));
  return (
    <Page
      fills
      title={t.sections.accounts}
      actions={
        <>
          <TextFilter
            name={t.accounts.search}
            leftSection={<Search size={14} />}
            value={search}
            onChange={(search) => change({ search })}
          />
          <DownloadButtons
            name="balances"
            formats={["csv", "xlsx"]}
            request={(download) =>
              api.GET("/v1/balances", { params: { query: { search, download } }, parseAs: "blob" })
            }
          />
        </>
      }
    >
      <ListWithPanel
        panel={account && <AccountPanel key={account} account={account} onClose={() => change({ account: null })} />}
      >
        <ListTable
          label={t.sections.accounts}
          list={list}
          columns={[
            { field: "id", title: t.fields.account, width: 160 },
            { field: "name", width: 190 },
            !account && { field: "type", width: 90 },
            !account && "owner",
            !account && { field: "timezone", width: 160 },
            !account && { field: "cutoff", width: 70 },
            { field: "balance", width: 170, cell: (row) => <Amount value={row.balance} currency={row.currency} /> },
          ]}
          keyOf={(row) => row.id}
          openKey={account}
          onOpen={(row) => change({ account: row.id })}
          empty={<Empty {...(search ? t.common.noneFound : t.accounts.none)} />}
        />
      </ListWithPanel>
    </Page>
  );
}
