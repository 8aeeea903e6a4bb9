import { ShieldCheck } from "lucide-react";
import { Link } from "react-router";

import type { Schemas } from "../../api/types";
import { useMessages } from "../../i18n/preferences";
import { Card } from "../../ui/layout";
import { SimpleTable } from "../../ui/SimpleTable";
import { Empty } from "../../ui/states";
import { linkTo } from "../../ui/useView";

export function MoneyAtRisk({ status }: { status: Schemas["Status"] }) {
  const t = useMessages().today;
  return (
    <Card title={t.atRisk} note={t.allDays}>
      {status.at_risk.length === 0 ? (
        <Empty {...t.nothingAtRisk} icon={ShieldCheck} tone="good" />
      ) : (
        <SimpleTable
          label={t.atRisk}
          rows={status.at_risk}
          columns={[
            {
              field: "currency",
              cell: ({ currency }) => <Link to={linkTo("/breaks", { currency, sort: "largest" })}>{currency}</Link>,
            },
            "breaks",
            "amount",
          ]}
        />
      )}
    </Card>
  );
}
