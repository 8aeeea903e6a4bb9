import { Button } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { CircleCheckBig, Flag, SearchX } from "lucide-react";

import { answer, api } from "../../api/client";
import type { Schemas } from "../../api/types";
import { usePagedList } from "../../api/usePagedList";
import { useMessages } from "../../i18n/preferences";
import { useUser } from "../../session/user";
import type { Columns } from "../../ui/columns";
import { DownloadButtons } from "../../ui/DownloadButtons";
import { ChoiceFilter } from "../../ui/filters";
import { ListWithPanel, Page } from "../../ui/layout";
import { ListTable } from "../../ui/ListTable";
import { Empty } from "../../ui/states";
import { idIn, useView } from "../../ui/useView";
import { Amount, Term } from "../../ui/values";
import { BreakFilters } from "./BreakFilters";
import { BreakPanel } from "./BreakPanel";
import { KeyHints, SelectionBar } from "./SelectionBar";
import { useBreakSelection } from "./useBreakSelection";
import { filterNames, filterOf, type BreaksViewName } from "./view";

const sorts = ["oldest", "newest", "largest", "smallest"];

function useBreakColumns(isNarrow: boolean): Columns<Schemas["Break"]> {
  const t = useMessages();
  const kind = ({ kind, flagged }: Schemas["Break"]) => (
    <>
      <Term value={kind} />{" "}
      {flagged === "yes" && <Flag size={12} color="var(--bad)" role="img" aria-label={t.breaks.flagged} />}
    </>
  );
  const side = (name: "platform" | "counterparty") =>
    ({
      field: `${name}_amount`,
      width: 124,
      cell: (row: Schemas["Break"]) => <Amount value={row[`${name}_amount`]} currency={row[`${name}_currency`]} />,
    }) as const;
  return [
    { field: "key", width: 128 },
    { field: "kind", width: 148, cell: kind },
    { field: "leg", width: 80 },
    !isNarrow && { field: "day", width: 108 },
    !isNarrow && side("platform"),
    !isNarrow && side("counterparty"),
    {
      field: "difference",
      width: 132,
      cell: (row) => <Amount value={row.difference} currency={row.currency} signed />,
    },
    !isNarrow && "state",
    !isNarrow && { field: "assignee", width: 84 },
    !isNarrow && { field: "age_days", width: 64 },
  ];
}

export function BreaksPage() {
  const t = useMessages();
  const mayDecide = useUser().may("operator");
  const [view, change] = useView<BreaksViewName>();
  const filter = filterOf(view);
  const sort = view.sort ?? "oldest";
  const openId = idIn(view.id);

  const list = usePagedList(["breaks", filter, sort], (paging, signal) =>
    answer(api.GET("/v1/breaks", { params: { query: { ...filter, sort, ...paging } }, signal })),
  );
  const count = useQuery({
    queryKey: ["break count", filter],
    queryFn: ({ signal }) => answer(api.GET("/v1/breaks/count", { params: { query: filter }, signal })),
  }).data?.count;
  const selection = useBreakSelection(JSON.stringify(filter), list.rows ?? [], list.query.hasNextPage);
  const hasSelection = selection.isEverything || selection.breaks.length > 0;
  const columns = useBreakColumns(openId !== undefined);
  const isFiltered = filterNames.some((name) => view[name]);

  return (
    <Page
      fills
      title={t.sections.breaks}
      note={
        <>
          <span role="status">{count !== undefined && t.breaks.count(count)}</span>
          {isFiltered && (
            <Button
              variant="subtle"
              size="compact-sm"
              fw={400}
              onClick={() => change(Object.fromEntries(filterNames.map((name) => [name, null])))}
            >
              {t.breaks.reset}
            </Button>
          )}
        </>
      }
      actions={
        <>
          <ChoiceFilter
            name={t.breaks.sort}
            value={sort}
            choices={sorts}
            onChange={(sort) => change({ sort })}
            required
          />
          <DownloadButtons
            name="breaks"
            formats={["csv", "xlsx"]}
            request={(download) =>
              api.GET("/v1/breaks", { params: { query: { ...filter, sort, download } }, parseAs: "blob" })
            }
          />
        </>
      }
    >
      <BreakFilters listed={list.rows ?? []} />
      <ListWithPanel
        panel={
          openId !== undefined && (
            <BreakPanel id={openId} takesKeys={!hasSelection} onClose={() => change({ id: null })} />
          )
        }
      >
        <ListTable
          label={t.sections.breaks}
          list={list}
          columns={columns}
          keyOf={(row) => row.id}
          openKey={openId}
          onOpen={(row) => change({ id: row.id })}
          selection={mayDecide ? selection.rows : undefined}
          empty={
            isFiltered ? (
              <Empty {...t.common.noneFound} icon={SearchX} />
            ) : (
              <Empty {...t.breaks.none} icon={CircleCheckBig} tone="good" />
            )
          }
        />
        {hasSelection ? <SelectionBar selection={selection} filter={filter} found={count} /> : <KeyHints />}
      </ListWithPanel>
    </Page>
  );
}
