import { countPeers } from "../../../core/domains/vms/groups.ts";
import type { Vm, VmHost, VmTerms } from "../../../core/domains/vms/vm.ts";
import { decide } from "../../../core/engine/decide.ts";
import type { Pipeline } from "../../../core/engine/pipeline.ts";
import { requestFor } from "../../../core/engine/request.ts";
import { toFinding } from "../../../core/engine/rules.ts";
import { countHeadroom, type Question } from "../../../core/planner/capacity.ts";
import type { Board, Breathe } from "../../../core/planner/plan.ts";
import { compareText } from "../../../core/text.ts";
import type { CapacityWish, Count } from "./formats.ts";
import type { Scenario } from "./scenario.ts";
import { Counter } from "./tallies.ts";

type Asked = Readonly<{ vm: Vm; pipeline: Pipeline<VmTerms>; by: CapacityWish["by"] }>;

/** A host with none is in the row that has no name. */
const rowsOf: Record<Asked["by"], (host: VmHost) => readonly string[]> = {
  zone: ({ zone = "" }) => [zone],
  aggregate: ({ facts }) => (facts.aggregateNames.length > 0 ? facts.aggregateNames : [""]),
  host: ({ name }) => [name],
};

const cautious =
  "At least: VMs that lie partly in a reserved slot were charged to their zone in full.";

/** How many more such VMs fit, in all and by row. */
export async function countCopies(
  { board, absent }: Pick<Scenario, "board" | "absent">,
  { vm, pipeline, by }: Asked,
  breathe: Breathe,
): Promise<Count> {
  const question = { workload: vm, pipeline, allowance: groupAllowance(board, vm, pipeline) };
  const headroom = await countHeadroom(board, question, breathe);
  const total = new Counter(headroom, vm);
  const counters = new Map<string, Counter>();
  const unchecked = new Map<string, string>();
  for (const filled of headroom.hosts) {
    const pause = breathe();
    if (pause) await pause;
    const { host, copies, caveats } = filled;
    const isElsewhere = vm.zone !== undefined && host.zone !== vm.zone && copies === 0;
    if (isElsewhere || absent.has(host.name)) continue;
    total.add(filled);
    for (const name of rowsOf[by](host)) {
      const counter = counters.get(name) ?? new Counter(headroom, vm);
      counters.set(name, counter);
      counter.add(filled);
    }
    for (const [rule, caveat] of caveats) {
      if (unchecked.has(caveat.code)) continue;
      unchecked.set(caveat.code, `${host.name} ${toFinding(rule, caveat).text}`);
    }
  }
  const rows: Count["rows"] = [];
  for (const [name, counter] of [...counters].sort(([a], [b]) => compareText(a, b))) {
    await breathe();
    rows.push({ name, ...counter.tally });
  }
  return {
    ...{ ...total.tally, flavor: vm.flavor || undefined, resources: vm.resources, rows },
    notes: [...headroom.notes, ...(total.isCautious ? [cautious] : [])],
    unchecked: [...unchecked.values()],
  };
}

/** The group rules count the members that the ledger has, and the copies are not in it. */
function groupAllowance(
  board: Board<VmTerms>,
  vm: Vm,
  pipeline: Pipeline<VmTerms>,
): Question<VmTerms>["allowance"] {
  const { group } = vm;
  if (!group || group.policy.startsWith("soft-")) return undefined;
  const peers = countPeers(vm, group, board.ledger.view());
  if (group.policy === "anti-affinity")
    return ({ name }) => group.maxPerHost - (peers.get(name) ?? 0);
  if (peers.size > 0) return undefined;
  const { first } = decide(pipeline, requestFor<VmTerms>(vm), board);
  return ({ name }) => (name === first?.name ? Number.POSITIVE_INFINITY : 0);
}
