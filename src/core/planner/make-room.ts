import { decide } from "../engine/decide.ts";
import { requestFor } from "../engine/request.ts";
import type { HostOf, Terms } from "../engine/step.ts";
import { type Amounts, amountOf, dedicatedCpu, formatAmount } from "../ledger/amounts.ts";
import { countOf } from "../text.ts";
import type { Board, Breathe } from "./plan.ts";
import { judgeWithout, type Room, type Seeker } from "./room.ts";
import { RoomSearch, type SearchOptions } from "./room-search.ts";
import { whyNowhere } from "./trial.ts";

/** Only `impossible` says that no moves would do. */
export type Remedy<T extends Terms> =
  | Readonly<{ outcome: "fits"; host: string }>
  | (Readonly<{ outcome: "found" }> & Room<T>)
  | Readonly<{ outcome: "impossible" | "not-found"; why: string }>;

/** Finds a short list of moves after which a refused workload fits. It uses up its fork. */
export async function makeRoom<T extends Terms>(
  fork: Board<T>,
  seeker: Seeker<T>,
  options: SearchOptions<T> & Readonly<{ maxMoves: number }>,
): Promise<Remedy<T>> {
  const { workload, pipeline } = seeker;
  const { maxMoves, breathe } = options;
  fork.ledger.release(workload.id);
  const search = new RoomSearch(fork, options);
  const { accepting, candidates } = await search.sortHosts(seeker);
  if (accepting.length > 0) {
    const { first } = decide(pipeline, requestFor<T>(workload, accepting), fork);
    if (first) return { outcome: "fits", host: first.name };
  }
  if (candidates.length === 0) {
    const { explanation } = decide(pipeline, requestFor<T>(workload), fork);
    const why = `no host refuses it only for what runs there (${whyNowhere(explanation)})`;
    return { outcome: "impossible", why };
  }
  const lacks = await zoneLacks(fork, workload, breathe);
  const hosts = candidates.filter(({ zone }) => !lacks.has(zone));
  const why = hosts[0]
    ? await whyNotEvenEmpty(fork, seeker, hosts, breathe)
    : lacks.get(candidates[0]?.zone);
  if (why !== undefined) return { outcome: "impossible", why };

  const room = await search.find(seeker, hosts, maxMoves);
  if (room) return { outcome: "found", ...room };
  const findings = [
    `no list of up to ${countOf(maxMoves, "move")} was found`,
    ...(search.targetless > 0 ? [`${search.targetless} of those in its way fit nowhere else`] : []),
    ...(search.isCut ? ["the search stopped at its limit"] : []),
  ];
  return { outcome: "not-found", why: findings.join("; ") };
}

/** By zone, why all its gaps together are too little. A move never leaves its zone. */
async function zoneLacks<T extends Terms>(
  { ledger }: Board<T>,
  { id, resources }: T["workload"],
  breathe: Breathe,
): Promise<Map<string | undefined, string>> {
  const gaps = new Map<string | undefined, Record<"cpu" | "memory", number>>();
  for (const { name, zone, free, workloads } of ledger.hosts) {
    const pause = breathe();
    if (pause) await pause;
    const sum = gaps.get(zone) ?? { cpu: 0, memory: 0 };
    gaps.set(zone, sum);
    // Whatever moves may go into its own slot, and the workload's own use is no obstacle.
    const parts: Amounts[] = [free, ...ledger.promisesOn(name).slots.map(({ size }) => size)];
    if (workloads.has(id)) parts.push(resources);
    for (const part of parts) {
      const gap = (resource: string) => Math.max(amountOf(part, resource), 0);
      sum.cpu += gap("cpu") + gap(dedicatedCpu);
      sum.memory += gap("memory");
    }
  }
  const lacks = new Map<string | undefined, string>();
  for (const [zone, sum] of gaps) {
    // Workloads on hosts without a zone may go to any other.
    if (zone === undefined && gaps.size > 1) continue;
    for (const resource of ["cpu", "memory"] as const) {
      const need = amountOf(resources, resource);
      if (sum[resource] >= need) continue;
      const [free, needed] = [sum[resource], need].map((it) => formatAmount(resource, it));
      const where = zone ?? "the fleet";
      lacks.set(zone, `all of ${where} has ${free} of ${resource} free, and it needs ${needed}`);
    }
  }
  return lacks;
}

async function whyNotEvenEmpty<T extends Terms>(
  fork: Board<T>,
  seeker: Seeker<T>,
  hosts: readonly HostOf<T>[],
  breathe: Breathe,
): Promise<string | undefined> {
  let nearest: string | undefined;
  for (const { name, workloads } of hosts) {
    await breathe();
    const others = [...workloads.keys()].filter((id) => id !== seeker.workload.id);
    const verdict = judgeWithout(fork, seeker, name, others);
    if (typeof verdict !== "string") return undefined;
    nearest ??= verdict;
  }
  return `no host would take it even if all that can be moved had left (${nearest})`;
}
