import type { ProjectStanding } from "../../api/types.ts";
import { amount, percent, resourceName, resourcesIn, size } from "../../ui/format.ts";
import { Bar, Key } from "../../ui/meter.tsx";
import { Stat } from "../../ui/page.tsx";
import type { Column } from "../../ui/table.tsx";

type Standing = Pick<ProjectStanding, "used" | "held" | "unplaced">;

const parts = [
  { part: "used", title: "Used", fill: "used" },
  { part: "held", title: "Held", fill: "held" },
  { part: "unplaced", title: "Unplaced", fill: "short" },
] as const;

const resourcesOf = (standings: readonly Standing[]) =>
  resourcesIn(
    Object.fromEntries(
      standings.flatMap((it) => parts.flatMap(({ part }) => Object.entries(it[part]))),
    ),
  );

function sumsOf(standings: readonly Standing[], resource: string) {
  const sums = parts.map((it) => ({
    ...it,
    sum: standings.reduce((sum, standing) => sum + (standing[it.part][resource] ?? 0), 0),
  }));
  const total = sums.reduce((all, { sum }) => all + sum, 0);
  const label = `${resourceName(resource)} ${sums.map(({ part, sum }) => `${percent(sum, total)} ${part}`).join(", ")}`;
  const bar = <Bar parts={sums.map(({ fill, sum }) => [fill, sum])} total={total} label={label} />;
  return { sums, total, bar };
}

export const amountColumns = parts.map(
  ({ part, title }): Column<Standing> => ({
    ...{ title, kind: "number" },
    cell: (it) => (Object.values(it[part]).some(Boolean) ? size(it[part]) : undefined),
  }),
);

/** Of memory, unless something else is all that was reserved. */
export const barColumn: Column<Standing> = {
  title: "Shares",
  kind: "bar",
  isMinor: true,
  cell(standing) {
    const resources = resourcesOf([standing]);
    const resource = resources.includes("memory") ? "memory" : resources[0];
    return resource && sumsOf([standing], resource).bar;
  },
};

export function StandingStats({ standings }: Readonly<{ standings: readonly Standing[] }>) {
  return (
    <div className="stats">
      {resourcesOf(standings).map((resource) => {
        const { sums, total, bar } = sumsOf(standings, resource);
        return (
          <Stat
            key={resource}
            label={resourceName(resource)}
            value={amount(resource, total)}
            note="reserved"
          >
            {bar}
            <span className="keys">
              {sums.map(({ part, fill, sum }) => (
                <Key key={part} fill={fill}>{`${amount(resource, sum)} ${part}`}</Key>
              ))}
            </span>
          </Stat>
        );
      })}
    </div>
  );
}
