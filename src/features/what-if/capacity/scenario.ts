import type { VmTerms } from "../../../core/domains/vms/vm.ts";
import type { Host } from "../../../core/ledger/host.ts";
import { planDrain } from "../../../core/planner/drain.ts";
import type { Blocker, Board, Movable } from "../../../core/planner/plan.ts";
import { InvalidInput } from "../../../core/problems.ts";
import type { Appraiser } from "../../../runtime/moves/appraiser.ts";
import type { Scheduler } from "../../../runtime/scheduler/scheduler.ts";
import type { Inquiry } from "../inquiries.ts";
import type { FailuresWish, LeftOut } from "./formats.ts";
import { hostsCalled } from "./places.ts";

export type Parts = Readonly<{ scheduler: Scheduler<VmTerms>; appraiser: Appraiser }>;

/** A private fleet to ask about. The `absent` hosts are closed in it. */
export type Scenario = Readonly<{
  board: Board<VmTerms>;
  absent: ReadonlySet<string>;
  leftOut: LeftOut | undefined;
}>;

/** Nova is asked once for each host. */
const mostHostsAskedAbout = 500;

/** The search for a better packing keeps a list of hosts for each VM. */
const mostVmsSearched = 200;

const workloadsOn = (hosts: readonly Host[]) =>
  hosts.reduce((sum, { workloads }) => sum + workloads.size, 0);

export function surveyOf({ appraiser }: Parts, hosts: readonly Host[], { signal }: Inquiry) {
  return appraiser.survey({ signal, sparesCloud: hosts.length > mostHostsAskedAbout });
}

export async function stage(
  parts: Parts,
  { without, rehome }: Pick<FailuresWish, "without" | "rehome">,
  inquiry: Inquiry,
): Promise<Scenario> {
  const board = parts.scheduler.fork();
  if (without.length === 0) {
    if (rehome) throw InvalidInput.at(["rehome"], "there are no hosts to do without");
    return { board, absent: new Set(), leftOut: undefined };
  }
  await inquiry.breathe();
  const hosts = hostsCalled(board.ledger.hosts, without, "without");
  for (const { name } of hosts) {
    await inquiry.breathe();
    board.ledger.hold({ kind: "closure", host: name, owner: "what-if", why: "it is left out" });
  }
  const absent = new Set(hosts.map(({ name }) => name));
  const homeless = rehome ? await rehomeAll(parts, board, hosts, inquiry) : undefined;
  return {
    board,
    absent,
    leftOut: { hosts: hosts.length, workloads: workloadsOn(hosts), homeless },
  };
}

/** Holds room for their VMs as an evacuation would. Those of a zone that is all gone may leave it. */
async function rehomeAll(
  parts: Parts,
  board: Board<VmTerms>,
  hosts: readonly Host[],
  inquiry: Inquiry,
): Promise<Blocker[]> {
  const absent = new Set(hosts.map(({ name }) => name));
  const remaining = board.ledger.hosts.filter(({ name }) => !absent.has(name));
  const zones = new Set(remaining.map(({ zone }) => zone));
  const survey = surveyOf(parts, hosts, inquiry);
  const [items, blockers]: [Movable<VmTerms>[], Blocker[]] = [[], []];
  for (const { name, zone } of hosts) {
    const found = await survey.evacuees(name);
    blockers.push(...found.blockers);
    for (const item of found.items) {
      items.push(
        zones.has(zone) ? item : { ...item, workload: { ...item.workload, zone: undefined } },
      );
    }
  }
  const patience = items.length > mostVmsSearched ? 0 : undefined;
  const options = { lastResort: new Set<string>(), breathe: inquiry.breathe, patience };
  return [...blockers, ...(await planDrain(board, items, options)).blockers];
}
