import { expect, test } from "vitest";
import { aMove, policy } from "../../../test/support/move-holds.ts";
import { queueOf } from "./queue.ts";

const [go, turn] = [undefined, "its turn"];
const between = (source, host, more = {}) => ({ source, host, ...more });

test.each([
  ["two leave a host at once", [{}, between("a", "c"), between("a", "d")], [go, go, turn]],
  ["arrivals count too", [{}, between("c", "b"), between("b", "d")], [go, go, turn]],
  ["a full host holds up no other", [{}, {}, {}, between("c", "d")], [go, go, turn, go]],
  ["three run in all", ["c", "d", "e", "f"].map((it) => between(it, `${it}2`)), [go, go, go, turn]],
  ["the oldest goes first", [{ madeAt: 1 }, {}, {}], [turn, go, go]],
  ["a started one keeps its turn", [{}, {}, { startedAt: 5, madeAt: 5 }], [go, turn, go]],
  ["a landed one needs none", [{ startedAt: 0, progress: { landedAt: 1 } }, {}, {}], [go, go, go]],
  ["a slot needs none", [{ subject: "slot" }, {}, {}], [go, go, go]],
  ["a paused one takes none", [{ isPaused: true }, {}, {}], ["owner to let it start", go, go]],
  ["a resting one takes none", [{ reason: "rests" }, {}, {}], ["the VM", go, go]],
  ["room is waited for", [{ after: ["1"] }, between("b", "c")], ["1 to leave b", go]],
  ["but not once its move is over", [{ after: ["gone"] }], [go]],
])("%s", (_, fields, want) => {
  const moves = new Map(fields.map((it, at) => [`${at}`, aMove({ workloadId: `${at}`, ...it })]));
  const restOf = ({ reason }) => (reason === "rests" ? "the VM" : undefined);
  const queue = queueOf(moves, policy, { isEvicting: () => false, restOf });
  expect([...moves.keys()].map((id) => queue.get(id))).toEqual(want);
});
