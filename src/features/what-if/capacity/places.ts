import type { Host } from "../../../core/ledger/host.ts";
import { zonesOf } from "../../../core/planner/zones.ts";
import { InvalidInput, nearest, problemAt, quote } from "../../../core/problems.ts";

/** Finding a near match takes a pass over every name. */
const unknownsTold = 3;

/** The hosts that have one of these names, or are in a zone that has. */
export function hostsCalled<Facts>(
  hosts: readonly Host<Facts>[],
  names: readonly string[],
  field: string,
): Host<Facts>[] {
  const wanted = new Set(names);
  const found = hosts.filter(({ name, zone = "" }) => wanted.has(name) || wanted.has(zone));
  for (const { name, zone = "" } of found) for (const it of [name, zone]) wanted.delete(it);
  if (wanted.size === 0) return found;
  const known = [...zonesOf(hosts), ...hosts.map(({ name }) => name)];
  throw new InvalidInput(
    [...wanted].slice(0, unknownsTold).map((name) => {
      const guess = nearest(name, known) ?? known.find((it) => it.includes(name));
      const advice = guess ? `did you mean "${guess}"?` : "`berth get hypervisors` lists them";
      return problemAt([field], `unknown host or zone ${quote(name)}; ${advice}`);
    }),
  );
}
