import { holdKey } from "../../src/core/ledger/holds.ts";

// Holds that a server has only for a moment, or only amid a failure. Between them and those that
// the scenario leaves, every field that a hold can have is stored.

const GiB = 2 ** 30;

function seated(workloadId: string, host: string, cpu: number) {
  const size = { cpu, memory: GiB };
  return {
    workloadId,
    requestId: `req-${workloadId}`,
    host,
    size,
    charge: size,
    cells: [],
    slots: [],
  };
}

function aMove(workloadId: string, now: number, more) {
  const purpose = { owner: "rebalance", reason: "to even out", after: [], madeAt: now };
  const way = { kind: "move", subject: "workload", source: "gone-source" };
  return { ...seated(workloadId, "gone-target", 1), ...way, ...purpose, ...more };
}

function vmHolds(now: number) {
  const expiresAt = now + 86_400_000;
  return [
    {
      ...{ kind: "claim", ...seated("refused", "made-room", 10), sources: [], expiresAt },
      ...{ plan: "room-1", heir: "patient", groupId: "waiting" },
    },
    aMove("troubled", now, {
      ...{ groupId: "db", slots: ["gone-slot"], account: '["project","shop"]', after: ["other"] },
      cells: [{ id: 0, charge: { cpu: 1, memory: GiB } }],
      storage: { disk: 10 * GiB },
      ...{ allowCold: true, isPinned: true, isCancelled: true, startedAt: now },
      progress: {
        ...{ isRecorded: true, failedOn: ["gone-first"], lastError: "no valid host" },
        ...{ stuckSince: now, overdueSince: now, landedAt: now },
        call: { method: "cold", earlier: ["migration-1"] },
      },
    }),
    aMove("live", now, { startedAt: now, progress: { call: { method: "live", earlier: [] } } }),
    aMove("gone-slot", now, { subject: "slot" }),
  ];
}

function podHolds(now: number) {
  const selector = {
    matchLabels: { app: "web" },
    matchExpressions: [{ key: "tier", operator: "In", values: ["front"] }],
  };
  const term = {
    labelSelector: selector,
    namespaceSelector: selector,
    namespaces: ["default"],
    topologyKey: "kubernetes.io/hostname",
  };
  const footprint = {
    ...{ namespace: "default", labels: { app: "web" }, priority: 10 },
    ...{ replicaOf: "replica-set", isTerminating: false },
    ports: [{ protocol: "TCP", port: 80, address: "0.0.0.0" }],
    disks: [{ id: "disk", readOnly: true }],
    volumeClaims: ["default/data"],
    bookings: [{ claim: "default/data", volume: "volume" }],
    ...{ repels: [term], leanings: [{ weight: -1, term }] },
  };
  return [
    {
      kind: "claim",
      ...seated("default/binding", "worker", 1),
      footprint,
      sources: [],
      expiresAt: now + 86_400_000,
    },
    aMove("default/evicted", now, { footprint, heir: "replica-set" }),
  ];
}

export async function storeFleetingHolds(journal): Promise<void> {
  const now = Date.now();
  const holds = Object.entries({ nova: vmHolds(now), pods: podHolds(now) }).flatMap(
    ([domain, some]) => some.map((hold) => ({ domain, key: holdKey(hold), hold })),
  );
  await journal.takeOver();
  await journal.commit({ entries: [], holds });
  await journal.close();
}
