import { expect, test } from "vitest";
import { fateOf } from "./claim-fate.ts";

const claimedAt = 1e9;
const earlier = claimedAt - 60_000;
const server = (status, more = {}) => ({ status, updatedAt: claimedAt, ...more });
const migration = (status, created_at = claimedAt) => ({ status, created_at });

test.each([
  ["a server that is gone", {}, "release"],
  ["a build", { server: server("BUILD") }, "extend"],
  ["a build of over a day", { server: server("BUILD"), now: claimedAt + 9e7 }, "keep"],
  ["a failed build", { server: server("ERROR", { taskState: "spawning" }) }, "release"],
  ["a server in a cell that is down", { server: { status: "UNKNOWN" } }, "keep"],
  ["a server that its agent has yet to report", { server: server("ACTIVE") }, "keep"],
  ["a server long at rest", { server: server("ACTIVE"), now: claimedAt + 31_000 }, "release"],
  [
    "a server long at rest on a host whose report is late",
    { server: server("ACTIVE"), isUnreported: true, now: claimedAt + 31_000 },
    "extend",
  ],
])("%s", (_, evidence, kind) => {
  expect(fateOf({ isMove: false, claimedAt, now: claimedAt + 1000, ...evidence }).kind).toBe(kind);
});

test.each([
  ["that runs", server("MIGRATING"), migration("running"), "extend"],
  ["that was rolled back", server("ACTIVE"), migration("failed"), "release"],
  ["after one that failed", server("ACTIVE"), migration("error", earlier), "keep"],
  ["out of ERROR", server("ERROR"), migration("accepted"), "extend"],
  ["of a server long in ERROR", server("ERROR", { updatedAt: earlier }), undefined, "keep"],
  ["into ERROR", server("ERROR"), undefined, "release"],
])("a move %s", (_, server, migration, kind) => {
  const evidence = { server, migration, isMove: true, claimedAt, now: claimedAt + 1000 };
  expect(fateOf(evidence).kind).toBe(kind);
});
