import type { NodeFacts } from "../../core/domains/pods/pod.ts";
import type { Move } from "../../core/ledger/holds.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { controllerOf } from "../../core/resources/kind.ts";
import type { Pod } from "../../core/resources/pod.ts";

/**
 * Gives a pending pod the room that a drain holds for an evicted pod of its controller. The hold
 * then leads it to its node, and lasts until it is bound.
 */
export function inherit(ledger: Ledger<NodeFacts>, id: string, pod: Pod): void {
  const controller = ledger.moves.size > 0 && controllerOf(pod.metadata)?.uid;
  if (!controller) return;
  const isEvicted = ({ source, workloadId }: Move) => {
    const resident = ledger.reportOf(source)?.facts.pods.get(workloadId);
    return !resident || resident.isTerminating;
  };
  const move =
    ledger.moves.get(id) ??
    [...ledger.moves.values()].find((it) => it.heir === controller && isEvicted(it));
  if (!move || move.heir === id) return;
  ledger.endMove(move.workloadId);
  ledger.hold({ ...move, workloadId: id, heir: id });
}
