import { useColumns, type Columns } from "./columns";
import classes from "./tables.module.css";

/** For the few rows of a card or a panel. Long lists need a ListTable. */
export function SimpleTable<Row>({
  label,
  rows,
  columns,
}: {
  label: string;
  rows: readonly Row[];
  columns: Columns<Row>;
}) {
  const resolved = useColumns(columns);
  return (
    <div className={classes.sideways}>
      <table className={classes.table} aria-label={label}>
        <thead>
          <tr>
            {resolved.map((column, i) => (
              <th key={i} data-align={column.align}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, r) => (
            <tr key={r}>
              {resolved.map((column, i) => (
                <td key={i} data-align={column.align}>
                  {column.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
