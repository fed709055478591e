import { type Amounts, amountOf, nothing } from "../ledger/amounts.ts";
import type { Fit } from "../ledger/fit.ts";
import type { Host, HostReport } from "../ledger/host.ts";
import { supposing } from "../ledger/supposing.ts";
import type { Rejection } from "../ledger/verdict.ts";
import { compareText } from "../text.ts";

type Resident = Readonly<{
  id: string;
  use: Amounts;
  seats: ReadonlyMap<number, Amounts> | undefined;
}>;

type Search = Readonly<{
  host: Host;
  report: HostReport<unknown>;
  fitOn(host: Host): Fit | Rejection;
  /** Asked afresh at each step, so that a set which has failed can rule others out. */
  mayLeave(id: string): boolean;
}>;

/**
 * The sets of so many workloads whose leaving would make room on a host, those with the smallest
 * workloads first. At each dead end it yields nothing, so that its caller can count and pause.
 */
export function* departures(
  { host, report, fitOn, mayLeave }: Search,
  count: number,
): Generator<readonly string[] | undefined> {
  const residents = [...report.workloads]
    .flatMap(([id, use]) => (use ? { id, use, seats: report.seats?.get(id) } : []))
    .sort((a, b) => memoryOf(a) - memoryOf(b) || compareText(a.id, b.id));

  function* extend(chosen: readonly Resident[], from: number): ReturnType<typeof departures> {
    const rest = residents.slice(from).filter(({ id }) => mayLeave(id));
    const more = count - chosen.length;
    const relief = (shareOf: (resident: Resident) => Amounts | undefined) =>
      greatestRelief(chosen.map(shareOf), more > 0 ? rest.map(shareOf) : [], more);
    const atBest = () =>
      supposing(host, {
        total: relief(({ use }) => use),
        onCell: (cell) => relief(({ seats }) => seats?.get(cell)),
      });
    if (rest.length < more || fitOn(atBest()).kind !== "fit") return yield;
    if (more === 0) return yield chosen.map(({ id }) => id);
    for (const [at, next] of residents.entries()) {
      if (!chosen.every(({ id }) => mayLeave(id))) return;
      if (at >= from && mayLeave(next.id)) yield* extend([...chosen, next], at + 1);
    }
  }
  yield* extend([], 0);
}

const memoryOf = ({ use }: Resident) => amountOf(use, "memory");

type Shares = readonly (Amounts | undefined)[];

/** As a negative load: the chosen shares, and of each resource the `more` largest of the rest. */
function greatestRelief(chosen: Shares, rest: Shares, more: number): Amounts {
  const relief: Record<string, number> = {};
  const take = (resource: string, amount: number) => {
    relief[resource] = amountOf(relief, resource) - amount;
  };
  for (const share of chosen) for (const name in share) take(name, amountOf(share, name));
  for (const resource of new Set(rest.flatMap((share) => Object.keys(share ?? nothing)))) {
    const amounts = rest.map((share) => amountOf(share ?? nothing, resource));
    for (const amount of amounts.sort((a, b) => b - a).slice(0, more)) take(resource, amount);
  }
  return relief;
}
