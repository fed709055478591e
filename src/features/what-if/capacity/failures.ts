import type { VmHost } from "../../../core/domains/vms/vm.ts";
import { homelessAmong } from "../../../core/planner/failure.ts";
import { grouped, sorted } from "../../../core/work.ts";
import { paced } from "../../../runtime/timing.ts";
import type { Inquiry } from "../inquiries.ts";
import type { FailuresAnswer, FailuresWish } from "./formats.ts";
import { hostsCalled } from "./places.ts";
import { type Parts, stage, surveyOf } from "./scenario.ts";

const roomyPerZone = 32;

/** Fails each host in turn, and lists those whose VMs would not all fit elsewhere. */
export async function tryFailures(
  parts: Parts,
  wish: FailuresWish,
  inquiry: Inquiry,
): Promise<FailuresAnswer> {
  const { board, absent, leftOut } = await stage(parts, wish, inquiry);
  const all = [...board.ledger.hosts];
  const named = wish.of.length > 0 ? hostsCalled(all, wish.of, "of") : all;
  const hosts = named.filter(({ name }) => !absent.has(name));
  const roomy = await roomiestByZone(all);
  const survey = surveyOf(parts, hosts, inquiry);
  const atRisk: FailuresAnswer["atRisk"] = [];
  const unchecked = new Set<string>();
  for (const { name, zone, workloads } of hosts) {
    await inquiry.breathe();
    const { items, blockers } = await survey.evacuees(name);
    for (const item of items) for (const gap of item.unchecked) unchecked.add(gap);
    const near = (roomy.get(zoneKey(zone)) ?? []).slice(0, roomyPerZone).map((it) => it.name);
    const homeless = [...blockers, ...(await homelessAmong(board, items, near, inquiry.breathe))];
    if (homeless.length > 0) atRisk.push({ host: name, zone, workloads: workloads.size, homeless });
  }
  return { checked: hosts.length, atRisk, without: leftOut, unchecked: [...unchecked] };
}

const zoneKey = (zone = "") => `zone/${zone}`;

async function roomiestByZone(hosts: readonly VmHost[]) {
  const open = hosts.filter(({ state, closed }) => state === "live" && closed === undefined);
  const share = (host: VmHost) =>
    Math.min(host.freeBytes / (host.memoryBytes || 1), host.freeCpuCount / (host.cpuCount || 1));
  const ranked = await paced(sorted(open, (a, b) => share(b) - share(a)));
  return paced(grouped(ranked, ({ zone }) => zoneKey(zone)));
}
