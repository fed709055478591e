// Random events for a ledger, over so few names that they keep running into each other.
import fc from "fast-check";
import { unknownHostReport } from "../../src/core/ledger/host.ts";
import { between, oneOf, sometimes } from "./fleets.ts";

export const hostNames = ["b", "c", "a"];
export const workloadIds = ["v", "w", "x", "y"];
export const slotKeys = ["red", "blue"];
export const groupIds = ["g", "h"];

const hostName = oneOf(...hostNames);
const workloadId = oneOf(...workloadIds);
const slotId = oneOf("s", "t", "u");
const size = oneOf(2, 2, 4, 8).map((cpu) => ({ cpu, memory: 2 * cpu }));
const minutes = oneOf(1, 2, 5, 6).map((count) => count * 60_000);

const extentOf = (cpu, used) => ({
  physical: { cpu, memory: 2 * cpu },
  capacity: { cpu, memory: 2 * cpu },
  used: { cpu: used, memory: 2 * used },
});

const report = fc
  .record({
    name: hostName,
    state: oneOf("live", "live", "stale"),
    workloads: fc.array(fc.tuple(workloadId, fc.option(size, { nil: undefined })), {
      maxLength: 2,
    }),
  })
  .map(({ name, state, workloads }) => {
    const used = [...new Map(workloads).values()].reduce((sum, it) => sum + (it?.cpu ?? 2), 0);
    return {
      ...unknownHostReport(name, undefined),
      ...extentOf(16, used),
      state,
      workloads: new Map(workloads),
      cells: [0, 1].map((id) => ({ id, ...extentOf(8, used / 2) })),
    };
  });

const slot = fc.record({
  id: slotId,
  type: oneOf("committed", "failover"),
  hosts: fc.uniqueArray(hostName, { minLength: 1, maxLength: 2 }),
  size,
  keys: fc.subarray(slotKeys),
  occupants: fc.array(fc.record({ id: workloadId, size, confirmed: fc.boolean() }), {
    maxLength: 1,
  }),
  standby: oneOf(false, false, true),
  workloadId: sometimes(5, workloadId),
  startsAt: sometimes(3, minutes).map((it) => it ?? Number.NEGATIVE_INFINITY),
  endsAt: sometimes(3, minutes).map((it) => (it ? 2 * it : Number.POSITIVE_INFINITY)),
});

const claim = fc
  .record({
    workloadId,
    host: hostName,
    size,
    cell: sometimes(2, between(0, 1)),
    groupId: sometimes(2, oneOf(...groupIds)),
    slots: fc.uniqueArray(slotId),
    sources: fc.uniqueArray(hostName, { maxLength: 1 }),
  })
  .map(({ cell, ...it }) => ({
    ...it,
    kind: "claim",
    requestId: `req-${it.workloadId}`,
    charge: it.size,
    cells: cell === undefined ? [] : [{ id: cell, charge: it.size }],
  }));

const move = fc
  .record({ claim, source: hostName, after: fc.uniqueArray(workloadId, { maxLength: 1 }) })
  .map(({ claim: { sources, ...seating }, ...it }) => ({
    ...{ ...seating, ...it, kind: "move", subject: "workload", owner: "o", reason: "", madeAt: 0 },
    ...(sources.length > 0 && { startedAt: 0 }),
  }));

const closure = hostName.map((host) => ({ kind: "closure", host, owner: "o", why: "a test" }));

const event = (kind, value, weight) => ({ arbitrary: fc.tuple(fc.constant(kind), value), weight });

export const events = fc.array(
  fc.oneof(
    event("putHost", report, 6),
    event("deleteHost", hostName, 1),
    event("putSlot", slot, 3),
    event("deleteSlot", slotId, 1),
    event("claim", claim, 5),
    event("release", workloadId, 1),
    event("hold", fc.oneof(move, move, closure), 3),
    event("endMove", workloadId, 1),
    event("reopen", hostName, 1),
    event("wait", minutes, 2),
  ),
  { minLength: 1, maxLength: 50, size: "max" },
);
