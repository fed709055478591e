import { type ReactNode, useState } from "react";
import { count } from "./format.ts";

export type Column<Row> = Readonly<{
  title: string;
  cell(row: Row): ReactNode;
  /** `number` is set flush right, `text` may wrap, and `bar` and `name` take a fixed share. */
  kind?: "number" | "text" | "bar" | "name";
  /** It is left out where there is little room. */
  isMinor?: boolean;
}>;

type Props<Row> = Readonly<{
  label: string;
  columns: readonly Column<Row>[];
  rows: readonly Row[];
  keyOf(row: Row): string;
  /** How many rows are shown at first. */
  limit?: number;
}>;

const moreRows = 100;

export function Table<Row>({ label, columns, rows, keyOf, limit = 50 }: Props<Row>) {
  const [extra, setExtra] = useState(0);
  const hidden = rows.length - limit - extra;
  const major = columns.filter(({ isMinor }) => !isMinor);
  const isWide = major.length > 3 || major.some(({ kind }) => kind === "text");
  const classOf = ({ kind, isMinor }: Column<Row>) =>
    [kind, isMinor && "minor"].filter(Boolean).join(" ");
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it may scroll, also for the keyboard.
    <div className="table" tabIndex={0}>
      <table aria-label={label} className={isWide ? "stacking" : undefined}>
        <thead>
          <tr>
            {columns.map((column) => (
              <th key={column.title} scope="col" className={classOf(column)}>
                {column.title}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.slice(0, limit + extra).map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((column) => (
                <td key={column.title} data-title={column.title} className={classOf(column)}>
                  {column.cell(row) ?? <span className="muted">–</span>}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
      {hidden > 0 && (
        <button type="button" className="link more" onClick={() => setExtra(extra + moreRows)}>
          Show {hidden > moreRows ? `${moreRows} of ${count(hidden)}` : hidden} more
        </button>
      )}
    </div>
  );
}
