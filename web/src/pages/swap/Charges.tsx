import { Search } from "lucide-react";

import { answer, api } from "../../api/client";
import { usePagedList } from "../../api/usePagedList";
import { useMessages } from "../../i18n/preferences";
import { DownloadButtons } from "../../ui/DownloadButtons";
import { TextFilter } from "../../ui/filters";
import { ListWithPanel, Toolbar } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { Empty } from "../../ui/states";
import { useView } from "../../ui/useView";
import { Amount } from "../../ui/values";
import { ChargePanel } from "./ChargePanel";

export function Charges({ day }: { day: string }) {
  const t = useMessages();
  const [{ search, position }, change] = useView<"search" | "position">();
  const list = usePagedList(["swap charges", day, search], (paging, signal) =>
    answer(api.GET("/v1/swap/charges", { params: { query: { day, search, ...paging } }, signal })),
  );
  return (
    <ListWithPanel
      panel={position && <ChargePanel day={day} position={position} onClose={() => change({ position: null })} />}
    >
      <Toolbar title={t.swap.chargesOf(day)}>
        <TextFilter
          name={t.swap.search}
          width={176}
          leftSection={<Search size={14} />}
          value={search}
          onChange={(search) => change({ search })}
        />
        {!position && (
          <DownloadButtons
            name={`swap-${day}`}
            formats={["csv", "xlsx"]}
            request={(download) =>
              api.GET("/v1/swap/charges", { params: { query: { day, search, download } }, parseAs: "blob" })
            }
          />
        )}
      </Toolbar>
      <ListTable
        label={t.swap.charges}
        list={list}
        columns={[
          "position",
          "account",
          "days",
          { field: "amount", cell: (row) => <Amount value={row.amount} currency={row.currency} signed /> },
        ]}
        keyOf={(row) => row.position}
        openKey={position}
        onOpen={(row) => change({ position: row.position })}
        empty={<Empty {...(search ? t.common.noneFound : t.swap.noCharges)} />}
      />
    </ListWithPanel>
  );
}
