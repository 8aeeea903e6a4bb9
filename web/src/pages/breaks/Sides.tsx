import type { ReactNode } from "react";

import { useSources } from "../../api/shared";
import type { Answer } from "../../api/types";
import { useMessages } from "../../i18n/preferences";
import { Part } from "../../ui/layout";
import tables from "../../ui/tables.module.css";
import { Amount, Nothing, Tag, Term, Time } from "../../ui/values";
import { arrangeSides, type Side, type SideRecord } from "./arrangeSides";
import classes from "./Breaks.module.css";

const mostColumns = 12;

interface SidesProps {
  shown: Answer<"/v1/breaks/{id}">;
  records: Answer<"/v1/trace">["records"];
}

/** The payment as each source has it, with the fields that the server found to differ marked. */
export function Sides({ shown, records }: SidesProps) {
  const t = useMessages();
  const allSides = arrangeSides(shown, records, useSources().data ?? []);
  const sides = allSides.slice(0, mostColumns);
  const differing = shown.differences.split(" ");
  const lines: [keyof typeof t.fields, (record: SideRecord) => ReactNode][] = [
    ["amount", (record) => <Amount value={record.amount} />],
    ["currency", (record) => record.currency],
    ["fee", (record) => <Amount value={record.fee} />],
    ["status", (record) => record.status],
    ["time", (record) => <Time value={record.time} precision="exact" stacked />],
    ["type", (record) => record.type && <Term value={record.type} />],
    ["key", (record) => record.keys],
    ["origin", (record) => t.breaks.fileAndLine(record.file ?? 0, record.line ?? 0)],
  ];

  const heading = ({ source, side, record, isInBreak }: Side) => (
    <>
      <b>{source ?? <Term value={side} />}</b>
      {!record && <Tag tone={isInBreak && shown.kind !== "duplicate" ? "bad" : "plain"}>{t.breaks.noRow}</Tag>}
      {record && isInBreak && shown.kind === "duplicate" && <Tag tone="bad">{t.terms.duplicate}</Tag>}
    </>
  );
  return (
    <Part title={t.breaks.sides} note={allSides.length > mostColumns && t.common.firstOf(mostColumns, allSides.length)}>
      <div className={tables.sideways}>
        <table className={`${tables.table} ${classes.sides}`} aria-label={t.breaks.sides}>
          <thead>
            <tr>
              <td />
              {sides.map((side, i) => (
                <th key={i} style={{ width: `${84 / sides.length}%` }}>
                  {heading(side)}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {lines
              .filter(([, cell]) => sides.some(({ record }) => record && Boolean(cell(record))))
              .map(([field, cell]) => (
                <tr key={field}>
                  <th scope="row">
                    {t.fields[field]} {differing.includes(field) && <abbr title={t.breaks.differs}>≠</abbr>}
                  </th>
                  {sides.map(({ record, isInBreak }, i) => {
                    const value = (record && cell(record)) || <Nothing />;
                    return <td key={i}>{isInBreak && differing.includes(field) ? <mark>{value}</mark> : value}</td>;
                  })}
                </tr>
              ))}
          </tbody>
        </table>
      </div>
    </Part>
  );
}
