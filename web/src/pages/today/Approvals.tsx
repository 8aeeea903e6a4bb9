import { useQuery } from "@tanstack/react-query";
import { CheckCheck } from "lucide-react";
import { Link } from "react-router";

import { answer, api } from "../../api/client";
import { useMessages } from "../../i18n/preferences";
import { Card } from "../../ui/layout";
import { Empty, Loaded } from "../../ui/states";
import { linkTo } from "../../ui/useView";
import { Muted, Tag, Term } from "../../ui/values";
import classes from "./Today.module.css";

const mostShown = 4;

export function Approvals({ count }: { count: number }) {
  const t = useMessages().today;
  const oldest = useQuery({
    queryKey: ["approvals", count],
    queryFn: () => answer(api.GET("/v1/corrections", { params: { query: { state: "proposed", limit: mostShown } } })),
  });
  return (
    <Card
      title={t.approvals}
      note={count > 0 && <Tag tone="warn">{count}</Tag>}
      actions={count > 0 && <Link to="/corrections?state=proposed">{t.seeAll}</Link>}
    >
      <Loaded query={oldest}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty {...t.noApprovals} icon={CheckCheck} tone="good" />
          ) : (
            items.map(({ id, type, reason, proposer }) => (
              <Link key={id} to={linkTo("/corrections", { id })} className={classes.approval}>
                <span>{reason}</span>
                <Muted>
                  <Term value={type} /> · {proposer} · {id}
                </Muted>
              </Link>
            ))
          )
        }
      </Loaded>
    </Card>
  );
}
