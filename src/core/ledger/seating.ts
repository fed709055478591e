import { compareText } from "../text.ts";
import { type Amounts, amountOf, beyond, within } from "./amounts.ts";
import { fitting } from "./fit.ts";
import type { Fleet, Vacancy } from "./fleet.ts";
import type { Seating } from "./holds.ts";
import type { Host } from "./host.ts";
import { accountOf, type Workload } from "./workload.ts";

type Setting = Readonly<{
  fleet: Fleet;
  /** To the slots that the workload may use. */
  keys: readonly string[];
  footprintOn?: (host: string) => unknown;
}>;

/** The cells and slots that a workload takes on a host. */
export function seatingOn(
  host: Host,
  workload: Workload,
  { fleet, keys, footprintOn }: Setting,
): Seating {
  const fit = fitting(workload)(host);
  // Only in shadow mode does a workload go where it does not fit.
  const { charge, cells } = fit.kind === "fit" ? fit : { charge: workload.resources, cells: [] };
  const vacancies = keys.flatMap((key) => fleet.vacanciesFor(key, host.name));
  const account = keys.length > 0 && workload.project ? accountOf(workload.project) : undefined;
  return {
    workloadId: workload.id,
    requestId: workload.requestId,
    host: host.name,
    size: workload.resources,
    charge,
    cells,
    groupId: workload.group?.id || undefined,
    slots: chooseSlots(vacancies, workload.resources),
    footprint: footprintOn?.(host.name),
    account: keys.find((key) => key === account),
  };
}

/** The slot that covers most, and of those the tightest; then more while some is uncovered. */
function chooseSlots(vacancies: readonly Vacancy[], size: Amounts): string[] {
  const bytes = ({ vacant }: Vacancy) => amountOf(vacant, "memory");
  const covered = (vacancy: Vacancy) => Math.min(bytes(vacancy), amountOf(size, "memory"));
  const chosen = new Set<string>();
  let rest = size;
  for (const { slot, vacant } of vacancies.toSorted(
    (a, b) => covered(b) - covered(a) || bytes(a) - bytes(b) || compareText(a.slot.id, b.slot.id),
  )) {
    if (chosen.has(slot.id) || !Object.values(within(rest, vacant)).some(Boolean)) continue;
    chosen.add(slot.id);
    rest = beyond(rest, vacant);
  }
  return [...chosen];
}
