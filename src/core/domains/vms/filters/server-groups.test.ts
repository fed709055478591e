import { expect, test } from "vitest";
import {
  inGroup,
  intent,
  internalIntents,
  running,
  verdictOf,
} from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../../../test/support/nova.ts";
import { aHypervisor } from "../../../../../test/support/resources.ts";

const taken = "not-now group-member-there";
const apart = (members, max, hosts = []) =>
  inGroup("anti-affinity", { members, hosts, _rules: { max_server_per_host: max } });
const together = (fields) => inGroup("affinity", fields);

test.each([
  { name: "keeps the group's host", request: together({ hosts: ["b", "a"] }), want: "pass" },
  { name: "drops any other", request: together({ hosts: ["aa"] }), want: "never group-elsewhere" },
  { name: "is off for the first member", request: together({ members: ["vm"] }), want: "pass" },
  {
    name: "finds members that the caller has no host for",
    others: [aHypervisor("b", running("m"))],
    request: together({ members: ["m"] }),
    want: "never group-elsewhere",
  },
  {
    name: "reads the older list of policies",
    request: inGroup(null, { policies: ["affinity"], hosts: ["b"] }),
    want: "never group-elsewhere",
  },
  {
    name: "is off for a soft group",
    request: inGroup("soft-affinity", { hosts: ["b"] }),
    want: "pass",
  },
])("filter_instance_group_affinity $name", (row) => {
  expect(verdictOf("filter_instance_group_affinity", row)).toBe(row.want);
});

test.each([
  { name: "drops a host with a member", host: running("m"), request: apart(["m"]), want: taken },
  { name: "ignores other VMs", host: running("x"), request: apart(["m"]), want: "pass" },
  {
    name: "allows one below a numeric limit",
    host: running("m"),
    request: apart(["m", "n"], 2),
    want: "pass",
  },
  {
    name: "allows one below a limit in a string",
    host: running("m"),
    request: apart(["m", "n"], "2"),
    want: "pass",
  },
  {
    name: "drops a host at the limit",
    host: running("m", "n"),
    request: apart(["m", "n"], "2"),
    want: taken,
  },
  {
    name: "counts a member that is listed twice once",
    host: running("m"),
    request: apart(["m", "m"], 2),
    want: "pass",
  },
  {
    name: "lets a VM stay where it is",
    host: running("m", "vm"),
    request: { ...apart(["m", "vm"]), ...intent("resize") },
    want: "pass",
  },
  {
    name: "believes the caller about a member that no host lists yet",
    request: apart(["m"], 1, ["a"]),
    want: taken,
  },
  { name: "takes such a member as one", request: apart(["m"], 2, ["a"]), want: "pass" },
  { name: "is off for an empty group", host: null, request: apart([]), want: "pass" },
  {
    name: "is off for a soft group",
    host: running("m"),
    request: inGroup("soft-anti-affinity", { members: ["m"] }),
    want: "pass",
  },
])("filter_instance_group_anti_affinity $name", (row) => {
  expect(verdictOf("filter_instance_group_anti_affinity", row)).toBe(row.want);
});

test.each([...internalIntents, "rebuild"])("groups are ignored for %s", (name) => {
  const judge = (filter, group) =>
    verdictOf(filter, { host: running("m"), request: { ...group, ...intent(name) } });
  expect(judge("filter_instance_group_affinity", together({ hosts: ["b"] }))).toBe("pass");
  expect(judge("filter_instance_group_anti_affinity", apart(["m"]))).toBe("pass");
});

test.each([
  { name: "anti-affinity", request: apart([]), want: ["a", "b", undefined] },
  {
    name: "anti-affinity with two to a host",
    request: apart([], "2"),
    want: ["a", "a", "b", "b", undefined],
  },
])("a burst keeps $name while the caller's lists lag", ({ request, want }) => {
  const cloud = aCloud([aHypervisor("a"), aHypervisor("b")]);
  expect(want.map(() => cloud.nova(aNovaRequest(["a", "b"], request)).hosts[0])).toEqual(want);
});

test("a burst keeps affinity while the caller's lists lag", () => {
  const cloud = aCloud([aHypervisor("a"), aHypervisor("b")]);
  cloud.nova(aNovaRequest(["a", "b"], together({})));
  expect(cloud.nova(aNovaRequest(["b", "a"], together({}))).hosts).toEqual(["a"]);
});

test("a member that is moving counts at both ends", () => {
  const cloud = aCloud([aHypervisor("a", running("m")), aHypervisor("b"), aHypervisor("c")]);
  cloud.nova(aNovaRequest(["b"], { id: "m", ...apart(["m"]), ...intent("live_migrate") }));
  expect(cloud.nova(aNovaRequest(["a", "b", "c"], apart(["m"]))).hosts).toEqual(["c"]);
});
