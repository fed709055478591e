import { expect, test } from "vitest";
import { aCloud } from "../../../test/support/cloud.ts";
import { aMove, policy } from "../../../test/support/move-holds.ts";
import { aHypervisor } from "../../../test/support/resources.ts";
import { vmDomain } from "../../core/domains/vms/domain.ts";
import { VmKnowledgeBase } from "../../core/domains/vms/knowledge.ts";
import { basicMovePipeline } from "../../core/domains/vms/moving/pipeline.ts";
import { plainVm } from "../../core/domains/vms/vm.ts";
import { cancelMoves } from "../../core/planner/commit.ts";
import { enterEnd } from "./entries.ts";
import { launch } from "./launch.ts";

function aBoard(closed = []) {
  const { ledger } = aCloud(["a", "b", "c", "d"].map((name) => aHypervisor(name)));
  for (const host of closed) ledger.hold({ kind: "closure", host, owner: "", why: "closed" });
  return { domain: vmDomain, ledger, knowledge: new VmKnowledgeBase(), now: 7 };
}

function launched({ fields = {}, closed = [], waiting = [], state = "running", manner = "live" }) {
  const [board, move] = [aBoard(closed), aMove(fields)];
  board.ledger.hold(move);
  const workload = plainVm("vm", move.size);
  const item = { workload, source: "a", pipeline: basicMovePipeline, unchecked: [] };
  const sighting = { guest: { host: "a", state }, migrations: [] };
  const situation = { move, sighting, policy, now: 7 };
  const result = launch(board, situation, { kind: "movable", item, manner }, new Set(waiting));
  const { host, progress } = result.move ?? {};
  return [result.kind, host, progress?.call?.method].filter(Boolean).join(" ");
}

const failedOn = (...hosts) => ({ progress: { failedOn: hosts } });

test.each([
  ["keeps a target that still passes", { waiting: ["b"] }, "call b live"],
  ["moves a stopped VM cold", { state: "stopped" }, "call b cold"],
  ["never restarts a VM without consent", { manner: "cold" }, "rest"],
  ["restarts one with consent", { manner: "cold", fields: { allowCold: true } }, "call b cold"],
  ["leaves a target that has closed", { closed: ["b", "c"] }, "retarget d"],
  ["spares hosts that wait for maintenance", { closed: ["b"], waiting: ["c"] }, "retarget d"],
  [
    "prefers those to one that failed",
    { fields: failedOn("b", "d"), waiting: ["c"] },
    "retarget c",
  ],
  ["tries the only host again", { fields: failedOn("b"), closed: ["c", "d"] }, "call b live"],
  ["waits for room", { closed: ["b", "c", "d"] }, "rest"],
  ["never leaves a pinned target", { fields: { isPinned: true }, closed: ["b"] }, "setback"],
])("a launch %s", (_, given, want) => {
  expect(launched(given)).toBe(want);
});

test("a VM that its new host has not reported keeps its room, through a claim", () => {
  const { ledger } = aBoard();
  ledger.hold(aMove());
  const { held } = ledger.hosts[1];
  enterEnd(ledger, aMove(), "b", Number.MAX_SAFE_INTEGER);
  expect(ledger.holds).toMatchObject([{ kind: "claim", host: "b" }]);
  expect(ledger.hosts[1].held).toEqual(held);
});

test("a cancel ends what has not started, and marks the rest for no retry", () => {
  const { ledger } = aBoard();
  ledger.hold(aMove({ workloadId: "waiting" }));
  ledger.hold(aMove({ startedAt: 1 }));
  cancelMoves(ledger, "owner");
  expect(ledger.holds).toMatchObject([{ workloadId: "vm", isCancelled: true }]);
});
