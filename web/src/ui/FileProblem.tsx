import { useEffect, useState } from "react";

import { Problem } from "../api/problem";
import { readLines } from "../format/readLines";
import { useMessages } from "../i18n/preferences";
import { Notice } from "./Notice";
import { ProblemNotice } from "./ProblemNotice";
import classes from "./FileProblem.module.css";

/** The line, with the value that the problem quotes marked if it stands there only once. */
function BadLine({ text, problem }: { text: string; problem: string }) {
  const value = /"(.+?)"/.exec(problem)?.[1];
  const parts = value === undefined ? [] : text.split(value);
  if (parts.length !== 2) return <code>{text}</code>;
  return (
    <code>
      {parts[0]}
      <mark>{value}</mark>
      {parts[1]}
    </code>
  );
}

function BadRows({ file, problem }: { file: File; problem: Problem }) {
  const t = useMessages();
  const { rows } = problem;
  const [lines, setLines] = useState<Map<number, string>>();
  useEffect(() => {
    void readLines(
      file,
      rows.map((row) => row.line),
    ).then(setLines);
  }, [file, rows]);
  return (
    <>
      <Notice tone="bad" title={t.problems.bad_rows}>
        {t.files.mendAndDrop}
      </Notice>
      <ol className={classes.rows} aria-label={t.problems.bad_rows}>
        {rows.map(({ line, problem }, i) => {
          const text = lines?.get(line);
          return (
            <li key={i}>
              <b>{t.files.line(line)}</b>
              <span>{problem}</span>
              {text && <BadLine text={text} problem={problem} />}
            </li>
          );
        })}
      </ol>
      <details className={classes.whole}>
        <summary>{t.files.wholeMessage}</summary>
        {problem.message}
      </details>
    </>
  );
}

/** Why the server refused a file, with each bad line as the user's own copy has it. */
export function FileProblem({ file, error, retry }: { file: File; error: Error; retry?: () => void }) {
  if (error instanceof Problem && error.rows.length > 0) return <BadRows file={file} problem={error} />;
  return <ProblemNotice error={error} retry={error instanceof Problem && error.mayPass ? retry : undefined} />;
}
