import { useColumns, type Columns } from "./columns";
import classes from "./tables.module.css";

/** A record's few main figures, side by side. */
export function Summary<Row>({ of, columns }: { of: Row; columns: Columns<Row> }) {
  return (
    <dl className={classes.summary}>
      {useColumns(columns).map((column) => (
        <div key={column.title}>
          <dt>{column.title}</dt>
          <dd>{column.cell(of)}</dd>
        </div>
      ))}
    </dl>
  );
}
