import { describe, expect, test } from "vitest";
import { aMaintenance } from "../../../test/support/maintenance.ts";
import { policyOf } from "./policy.ts";
import { Round } from "./queue.ts";

const now = Date.parse("2030-01-05T12:00:00Z");

/** Ten nodes, the even ones in zone a. `A:n1` is pending, and `A:n1:Ready` in that phase. */
function play({ P, U, berth, down = "", requests, ageOf = (at) => 100 - at, failedOnce = "" }) {
  const machines = Array.from({ length: 10 }, (_, n) => ({
    name: `n${n}`,
    labels: new Map([["zone", "ab"[n % 2]], ...(n < 3 ? [["pool", "gpu"]] : [])]),
    isDown: down.includes(`n${n}`),
  }));
  const tickets = requests.split(" ").map((word, at) => {
    const [requestorID, node, reason = "Pending"] = word.split(":");
    const creationTimestamp = new Date(now - ageOf(at) * 1000).toISOString();
    const annotations = failedOnce === word ? { "berth/failed-drains": "1" } : {};
    const metadata = { name: `${requestorID}:${node}`, creationTimestamp, annotations };
    const status = { conditions: reason ? [{ type: "Ready", reason }] : [] };
    const request = { ...aMaintenance(node, { requestorID }, metadata), status };
    return { request, machine: machines.find(({ name }) => name === node) };
  });
  const policy = policyOf({ maxParallelOperations: P, maxUnavailable: U, berth });
  const round = new Round({ machines, tickets, policy, now });
  const [granted, why] = [[], {}];
  for (const ticket of round.queue) {
    const { name } = ticket.request.metadata;
    why[name] = round.objection(ticket);
    if (why[name]) continue;
    round.grant(ticket);
    granted.push(name);
  }
  return { granted: granted.join(" "), why };
}

test.each([
  { n: 1, P: 1, requests: "A:n2 A:n1", want: "A:n2" },
  { n: 2, P: 2, ageOf: () => 1, requests: "A:n3 A:n1 A:n2", want: "A:n1 A:n2" },
  { n: 3, P: "25%", requests: "A:n1 A:n2 A:n3 A:n4", want: "A:n1 A:n2 A:n3" },
  { n: 4, P: 5, U: "25%", requests: "A:n1 A:n2 A:n3 A:n4", want: "A:n1 A:n2" },
  { n: 5, P: 5, U: "5%", requests: "A:n1", want: "" },
  { n: 6, P: 0, requests: "A:n1 A:n2", want: "A:n1 A:n2" },
  { n: 7, P: 3, U: 3, down: "n8 n9", requests: "A:n1 A:n2", want: "A:n1" },
  { n: 8, P: 3, U: 2, down: "n9", requests: "A:n9:Draining A:n1 A:n2", want: "A:n1" },
  { n: 9, P: 2, U: 0, down: "n9", requests: "A:n9 A:n1", want: "A:n9" },
  { n: 10, P: 1, U: 1, down: "n9", requests: "A:n1 A:n9", want: "A:n9" },
  { n: 11, P: 3, requests: "B:n1 A:n1 B:n2", want: "A:n1 B:n2" },
  { n: 12, P: 3, requests: "A:n1:Ready B:n1 B:n2", want: "B:n2" },
  { n: 13, P: 1, requests: "A:n1 A:n2 B:n3", want: "B:n3" },
  { n: 14, P: 2, requests: "A:n0:Cordon B:n1 A:n2 A:n3", want: "A:n2" },
  { n: 15, P: 1, requests: "A:n0:RequestorFailed B:n1", want: "" },
])("worked case $n: of $requests it grants $want", ({ want, ...situation }) => {
  expect(play(situation).granted).toBe(want);
});

test("grants one at a time by default, and nothing that it has not seen as pending", () => {
  expect(play({ requests: "A:n1: A:n2 A:n3" }).granted).toBe("A:n2");
});

test.each([
  [{ P: 1, requests: "A:n0:Ready B:n1" }, "maxParallelOperations is 1, with 1 host in maintenance"],
  [{ U: "5%", requests: "B:n1" }, "maxUnavailable is 5% of 10 hosts, which rounds down to 0"],
  [{ U: "20%", down: "n8 n9", requests: "B:n1" }, "is 2 (20% of 10 hosts), with 2 hosts down"],
  [{ P: 3, requests: "A:n1:Ready B:n1" }, "default/A:n1 has this host"],
])("names the limit in the way of %j", (situation, want) => {
  expect(play(situation).why["B:n1"]).toContain(want);
});

describe("a request that is overdue", () => {
  const berth = { maxWaitSeconds: 99 };

  test("goes before a busy requestor's, and before a stream of single ones", () => {
    expect(play({ P: 2, berth, requests: "B:n1 A:n0:Ready A:n2" }).granted).toBe("B:n1");
    expect(play({ P: 2, berth, requests: "A:n2 A:n1 A:n3 B:n4" }).granted).toBe("A:n2 A:n1");
  });

  test("gets its zone's turn as soon as the other's work has ended", () => {
    const budgets = [{ name: "zones", perLabel: "zone", oneAtATime: true }];
    const requests = "B:n1 A:n0:Ready A:n2";
    expect(play({ P: 0, berth: { budgets }, requests }).granted).toBe("A:n2");
    expect(play({ P: 0, berth: { ...berth, budgets }, requests }).why).toEqual({
      "B:n1": "budget zones for zone=b: it is the turn of zone=a",
      "A:n2": "budget zones for zone=a: it is the turn of zone=b",
    });
  });
});

describe("budgets", () => {
  const requests = "A:n0 A:n1 A:n2 A:n3 A:n4";
  const under = (...budgets) => play({ P: 0, berth: { budgets }, requests });
  const perZone = { name: "zones", perLabel: "zone", maxParallelOperations: 1 };
  const gpus = { name: "gpus", selector: "pool=gpu", maxUnavailable: "34%" };

  test("hold for each value of a label", () => {
    const { granted, why } = under(perZone);
    expect(granted).toBe("A:n0 A:n1");
    expect(why["A:n2"]).toMatch(/^budget zones for zone=a: maxParallelOperations is 1/);
  });

  test("take their shares of the hosts that they select", () => {
    expect(under(gpus).granted).toBe("A:n0 A:n3 A:n4");
  });

  test("must all be met", () => {
    expect(under(perZone, gpus).granted).toBe("A:n0 A:n3");
  });

  test("can keep to one zone at a time", () => {
    const budget = { name: "zones", perLabel: "zone", oneAtATime: true };
    expect(under(budget).granted).toBe("A:n0 A:n2 A:n4");
  });

  test("and the fleet can each have windows", () => {
    const [open, shut] = ["Sat", "Sun"].map((day) => ({
      ...{ days: [day], start: "00:00", end: "24:00", timeZone: "UTC" },
    }));
    expect(under({ name: "gpus", selector: "pool", windows: [shut] }).granted).toBe("A:n3 A:n4");
    expect(play({ berth: { windows: [shut, open] }, requests }).granted).toBe("A:n0");
    expect(play({ berth: { windows: [shut] }, requests }).why["A:n0"]).toBe(
      "no window is open (Sun 00:00-24:00 UTC)",
    );
  });
});

describe("a failed drain", () => {
  test("gives up its slot, and its host still counts as unavailable", () => {
    expect(play({ P: 1, requests: "A:n0:DrainFailed A:n1" }).granted).toBe("A:n1");
    expect(play({ P: 1, U: 1, requests: "A:n0:DrainFailed A:n1" }).granted).toBe("");
  });

  test("keeps its host while it waits for another turn", () => {
    expect(play({ U: 1, requests: "B:n0 A:n0 A:n1", failedOnce: "A:n0" }).granted).toBe("A:n0");
  });

  test("halts the queue when there are too many", () => {
    const requests = "A:n0:DrainFailed A:n2:DrainFailed A:n1";
    expect(play({ berth: { maxFailedDrains: 2 }, requests }).why["A:n1"]).toContain(
      "maxFailedDrains is 2",
    );
  });
});
