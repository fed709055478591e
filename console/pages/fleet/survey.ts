import type { HostSummary } from "../../api/types.ts";
import type { Room } from "../../ui/meter.tsx";

export type Condition = "open" | "closed" | "stale" | "unknown" | "overfull";

/** The one that matters most, where a host has several. */
export function conditionOf({ state, closed, capacity, free }: HostSummary): Condition {
  if (state !== "live") return state;
  for (const resource in capacity) if ((free[resource] ?? 0) < 0) return "overfull";
  return closed ? "closed" : "open";
}

export const selections = new Map<string, readonly [string, (host: HostSummary) => boolean]>([
  ["", ["All hosts", () => true]],
  ["held", ["With held room", ({ held }) => Object.values(held).some((it) => it > 0)]],
  ["closed", ["Closed", ({ closed }) => closed !== undefined]],
  ["overfull", ["Overfull", (host) => conditionOf(host) === "overfull"]],
  ["stale", ["Without current figures", ({ state }) => state !== "live"]],
]);

/** Those with every word of the search in their name or zone. */
export function selected(hosts: readonly HostSummary[], search = "", selection = "") {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length === 0 && !selection) return hosts;
  const [, isWanted = () => true] = selections.get(selection) ?? [];
  return hosts.filter((host) => {
    const text = `${host.name} ${host.zone ?? ""}`.toLowerCase();
    return isWanted(host) && words.every((word) => text.includes(word));
  });
}

export type Totals = Room & Readonly<{ workloadCount: number; conditions: Map<Condition, number> }>;

export function totalOf(hosts: readonly HostSummary[]): Totals {
  const sumOf = (part: keyof Room) => {
    const sums = new Map<string, number>();
    for (const host of hosts) {
      const amounts = host[part];
      for (const it in amounts) sums.set(it, (sums.get(it) ?? 0) + (amounts[it] ?? 0));
    }
    return Object.fromEntries(sums);
  };
  const conditions = new Map<Condition, number>();
  let workloadCount = 0;
  for (const host of hosts) {
    const condition = conditionOf(host);
    conditions.set(condition, (conditions.get(condition) ?? 0) + 1);
    workloadCount += host.workloadCount;
  }
  const [capacity, used, held, free] = [
    sumOf("capacity"),
    sumOf("used"),
    sumOf("held"),
    sumOf("free"),
  ];
  return { capacity, used, held, free, workloadCount, conditions };
}

/** By name. Hosts without a zone have an empty one. */
export function zonesOf(hosts: readonly HostSummary[]): [string, HostSummary[]][] {
  const zones = new Map<string, HostSummary[]>();
  for (const host of hosts) {
    const zone = host.zone ?? "";
    if (!zones.get(zone)?.push(host)) zones.set(zone, [host]);
  }
  return [...zones].sort(([a], [b]) => a.localeCompare(b));
}
