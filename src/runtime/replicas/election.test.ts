import { expect, test } from "vitest";
import { ApiError } from "../../adapters/store/api-error.ts";
import { createLog } from "../log.ts";
import { Election } from "./election.ts";

/** One Lease, and a clock that moves only when told to. */
function aPoll() {
  const poll = { time: 0, lease: undefined, isDown: false, beforeWrite: () => {} };
  let version = 0;
  async function write(_kind, object) {
    await poll.beforeWrite();
    if (object.metadata.resourceVersion !== poll.lease?.metadata.resourceVersion) {
      throw new ApiError("Conflict", "changed");
    }
    poll.lease = { ...object, metadata: { ...object.metadata, resourceVersion: `${++version}` } };
  }
  async function get() {
    if (poll.isDown) throw new Error("no route");
    return poll.lease;
  }
  const candidate = (identity, { skew = 0, certificate = undefined } = {}) =>
    new Election({
      store: { get, create: write, replace: write },
      ...{ name: "berth", namespace: "default", leaseMs: 10_000, log: createLog("silent") },
      ...{ identity, url: `http://${identity}`, certificate, now: () => poll.time + skew },
    });
  return Object.assign(poll, { candidate });
}

async function aLeaderAndAFollower() {
  const poll = aPoll();
  const [a, b] = [poll.candidate("a"), poll.candidate("b", { skew: 3_600_000 })];
  for (const it of [a, b]) await it.vote();
  return { poll, a, b };
}

test("of two that bid at once, one leads and the other learns where", async () => {
  const poll = aPoll();
  const [a, b] = [poll.candidate("a"), poll.candidate("b")];
  await Promise.all([a.vote(), b.vote()]);
  expect([a.tenure?.isOurs, b.tenure, b.problem]).toEqual([true, undefined, undefined]);
  await b.vote();
  expect(b.tenure).toMatchObject({ isOurs: false, url: "http://a" });
});

test("a leader that renews keeps one tenure, whatever the clocks read", async () => {
  const { poll, a, b } = await aLeaderAndAFollower();
  const { signal } = a.tenure;
  for (; poll.time < 60_000; poll.time += 7000) for (const it of [b, a]) await it.vote();
  expect([signal.aborted, b.tenure?.isOurs ?? false]).toEqual([false, false]);
  expect(poll.lease.spec.leaseTransitions).toBe(0);
});

test.each([
  { time: 7999, leads: [true, false] },
  { time: 8000, leads: [false, false] },
  { time: 9999, leads: [false, false] },
  { time: 10_000, leads: [false, true] },
])("after $time ms of silence, who leads is $leads", async ({ time, leads }) => {
  const { poll, a, b } = await aLeaderAndAFollower();
  const { signal } = a.tenure;
  poll.time = time;
  await b.vote();
  expect([a, b].map((it) => it.tenure?.isOurs ?? false)).toEqual(leads);
  expect(signal.aborted).toBe(!leads[0]);
});

test("a renewal counts from when it began", async () => {
  const { poll, a } = await aLeaderAndAFollower();
  poll.beforeWrite = () => {
    poll.time += 8000;
  };
  await a.vote();
  expect(a.tenure).toBeUndefined();
});

test("a leader that froze in a renewal does not undo its successor", async () => {
  const { poll, a, b } = await aLeaderAndAFollower();
  poll.beforeWrite = () => {
    Object.assign(poll, { time: 10_000, beforeWrite() {} });
    return b.vote();
  };
  await a.vote();
  expect([a.tenure, b.tenure.isOurs]).toEqual([undefined, true]);
  expect(poll.lease.spec).toMatchObject({ holderIdentity: "b", leaseTransitions: 1 });
});

test("without the store it says why, steps down in time, and begins anew", async () => {
  const { poll, a } = await aLeaderAndAFollower();
  const { signal } = a.tenure;
  poll.isDown = true;
  await a.vote();
  expect([a.problem, a.tenure.isOurs]).toEqual(["no route", true]);
  Object.assign(poll, { time: 8000, isDown: false });
  await a.vote();
  expect([a.problem, a.tenure.isOurs, signal.aborted]).toEqual([undefined, true, true]);
});

test("a leader's resignation frees the Lease at once, and a follower's does not", async () => {
  const { poll, a, b } = await aLeaderAndAFollower();
  await b.resign();
  expect(poll.lease.spec.holderIdentity).toBe("a");
  await a.resign();
  await b.vote();
  expect([a.tenure, b.tenure.isOurs]).toEqual([undefined, true]);
});

test("a restart takes its Lease straight back, and followers learn its new certificate", async () => {
  const { poll, b } = await aLeaderAndAFollower();
  const again = poll.candidate("a", { certificate: "renewed" });
  for (const it of [again, b]) await it.vote();
  expect([again.tenure.isOurs, b.tenure.certificate]).toEqual([true, "renewed"]);
});
