import { Fragment } from "react";

import { useColumns, type Columns } from "./columns";
import classes from "./tables.module.css";

/** One record as names beside values. Empty fields are left out. */
export function Facts<Row>({ of, columns }: { of: Row; columns: Columns<Row> }) {
  return (
    <dl className={classes.facts}>
      {useColumns(columns)
        .filter((column) => !column.isEmpty(of))
        .map((column) => (
          <Fragment key={column.title}>
            <dt>{column.title}</dt>
            <dd>{column.cell(of)}</dd>
          </Fragment>
        ))}
    </dl>
  );
}
