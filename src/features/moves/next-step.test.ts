import { expect, test } from "vitest";
import { aMove, policy } from "../../../test/support/move-holds.ts";
import { nextStep, restAfter } from "./next-step.ts";

const { deadlineMs } = policy;
const call = { method: "live", earlier: ["old"] };
const started = (notes = {}, more = {}) =>
  aMove({ startedAt: 0, progress: { call, ...notes }, ...more });
const cold = (notes = {}) => started({ call: { ...call, method: "cold" }, ...notes });

const on = (host, state = "running") => ({ host, state, status: state.toUpperCase() });
const row = (state, more = {}) => ({
  ...{ id: "new", method: "live", source: "a", target: "b", state, status: state, createdAt: 1 },
  ...more,
});
const seeing = (guest, ...migrations) => ({ guest, migrations });

/** A step in a few words. */
function gist(step) {
  if (step.kind === "wait") return `wait ${step.standing.phase}`;
  if (step.kind === "end") return `end ${step.outcome.reason}`;
  return [step.kind, step.isFree && "free", step.abort && "abort"].filter(Boolean).join(" ");
}

test.each([
  ["starts on its turn", {}, "start"],
  ["waits in the queue", { awaited: "its turn", sighting: undefined }, "wait Waiting"],
  ["rests while the VM is busy", { sighting: seeing(on("a", "busy")) }, "rest"],
  [
    "gives up on a VM that stays busy",
    {
      move: aMove({ progress: { stuckSince: 0 } }),
      sighting: seeing(on("a", "busy")),
      now: deadlineMs + 1,
    },
    "end DeadlineExceeded",
  ],
  ["fails for a VM in error", { sighting: seeing(on("a", "unfit")) }, "end VMNotActive"],
  ["forgets a deleted VM", { sighting: seeing(undefined) }, "forget"],
  ["ends once cancelled", { move: aMove({ isCancelled: true }) }, "end Cancelled"],
  ["tries a last time", { move: aMove({ progress: { failedOn: ["b", "b"] } }) }, "start"],
  [
    "runs out of attempts",
    { move: aMove({ progress: { failedOn: ["b", "b", "b"] } }) },
    "end LiveMigrationFailed",
  ],
  [
    "stops making calls that come to nothing",
    { move: aMove({ progress: { stuckSince: 0, lastError: "409" } }), now: deadlineMs + 1 },
    "end DeadlineExceeded",
  ],
  ["yields to another mover", { sighting: seeing(on("c")), shownOn: ["c"] }, "end Cancelled"],
  ["does not trust a resize that may be reverted", { sighting: seeing(on("c", "busy")) }, "rest"],
  [
    "does not start for a VM that has left and come back",
    { move: aMove({ progress: { landedAt: 0 } }), now: 60_001 },
    "end Cancelled",
  ],
  ["believes the cloud over the ledger", { shownOn: [] }, "start"],
  [
    "believes the ledger if there is no cloud",
    { sighting: undefined, awaited: "--cloud", shownOn: ["b"] },
    "end DeschedulingSucceeded",
  ],
])("before a call, a move %s", (_, situation, want) => {
  const usual = { move: aMove(), sighting: seeing(on("a")), shownOn: ["a"], policy, now: 0 };
  expect(gist(nextStep({ ...usual, ...situation }))).toBe(want);
});

const moved = seeing(on("b"), row("done"));
const running = seeing(on("a", "busy"), row("running"));
const unconfirmed = seeing(on("b", "busy"), row("unconfirmed", { method: "cold" }));
const banned = { ...policy, ban: "--allow-moves" };

test.each([
  ["waits for its row", { sighting: seeing(on("a")), now: 14_999 }, "wait Migrating"],
  ["calls again if none comes", { sighting: seeing(on("a")), now: 15_000 }, "setback free"],
  [
    "never calls a busy VM again",
    { sighting: seeing(on("a", "busy")), now: 1e5 },
    "wait Migrating",
  ],
  [
    "skips earlier rows",
    { sighting: seeing(on("a"), row("failed", { id: "old" })) },
    "wait Migrating",
  ],
  [
    "does not confirm its owner's resize",
    { move: cold(), sighting: seeing(on("b", "busy"), row("unconfirmed", { method: undefined })) },
    "wait Migrating",
  ],
  ["has failed though the VM is active", { sighting: seeing(on("a"), row("failed")) }, "setback"],
  ["needs a change of host", { sighting: seeing(on("a"), row("done")) }, "setback"],
  ["needs the row to complete", { sighting: seeing(on("b"), row("running")) }, "wait Migrating"],
  ["runs out after a cancel", { move: started({}, { isCancelled: true }) }, "wait Migrating"],
  ["notes that it has landed", { sighting: moved }, "land"],
  [
    "keeps its room while the source lists the VM",
    { move: started({ landedAt: 0 }), sighting: moved, shownOn: ["a", "b"] },
    "wait Arriving",
  ],
  ["keeps its room while no host does", { sighting: moved, shownOn: [] }, "land"],
  ["ends once the ledger agrees", { sighting: moved, shownOn: ["b"] }, "end DeschedulingSucceeded"],
  [
    "does not wait for a silent host for ever",
    { move: started({ landedAt: 0 }), sighting: moved, now: 60_001 },
    "end DeschedulingSucceeded",
  ],
  [
    "is not repeated for a VM that arrived in error",
    { sighting: seeing(on("b", "unfit"), row("failed")), shownOn: ["b"] },
    "end LiveMigrationFailed",
  ],
  ["confirms a cold move", { move: cold(), sighting: unconfirmed }, "confirm"],
  [
    "confirms only if it may",
    { move: cold(), sighting: unconfirmed, policy: banned },
    "wait Confirming",
  ],
  ["runs until the deadline", { now: deadlineMs }, "wait Migrating"],
  ["is aborted after it", { now: deadlineMs + 1 }, "expire abort"],
  ["is aborted only if it may", { now: deadlineMs + 1, policy: banned }, "expire"],
  [
    "is not retried after an abort",
    { move: started({ overdueSince: 0 }), sighting: seeing(on("a"), row("failed")) },
    "end DeadlineExceeded",
  ],
  [
    "succeeds if the abort came too late",
    { move: started({ overdueSince: 0 }), sighting: moved, shownOn: ["b"] },
    "end DeschedulingSucceeded",
  ],
  [
    "is given up if it cannot be aborted",
    { move: started({ overdueSince: 0 }), now: 60_001 },
    "end DeadlineExceeded",
  ],
])("after a call, a move %s", (_, situation, want) => {
  const usual = { move: started(), sighting: running, shownOn: ["a"], policy, now: 0 };
  expect(gist(nextStep({ ...usual, ...situation }))).toBe(want);
});

test.each([
  ["a first failure", [], {}, 5],
  ["a failure on another target", ["c"], {}, 5],
  ["a second failure on one target", ["b"], {}, 75],
  ["a call that was never begun", ["b"], { isFree: true }, 5],
  ["the last attempt, so that a new move need not wait", ["b", "b"], {}, 5],
])("the rest after %s", (_, failedOn, setback, polls) => {
  expect(restAfter(aMove({ progress: { failedOn } }), setback, policy)).toBe(polls);
});
