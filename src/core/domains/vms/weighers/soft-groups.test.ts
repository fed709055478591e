import { expect, test } from "vitest";
import { activationsOf, inGroup, running } from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../../../test/support/nova.ts";
import { aHypervisor, aPipeline } from "../../../../../test/support/resources.ts";

const name = "kvm_instance_group_soft_affinity";
const hosts = [
  aHypervisor("a", running("m", "n", "stranger")),
  aHypervisor("b", running("o", "vm")),
  aHypervisor("c"),
];
const members = ["m", "n", "o", "vm"];

test.each([
  {
    name: "counts the other members",
    request: inGroup("soft-affinity", { members }),
    want: [2, 1, 0],
  },
  {
    name: "counts against for anti-affinity",
    request: inGroup("soft-anti-affinity", { members }),
    want: [-2, -1, 0],
  },
  {
    name: "scales by perMember",
    params: { perMember: 0.5 },
    request: inGroup("soft-affinity", { members }),
    want: [1, 0.5, 0],
  },
  {
    name: "believes the caller about a host",
    request: inGroup("soft-affinity", { members, hosts: ["a", "c"] }),
    want: [2, 1, 1],
  },
  { name: "ignores a hard group", request: inGroup("affinity", { members }), want: [0, 0, 0] },
  { name: "is neutral without a group", want: [0, 0, 0] },
])("kvm_instance_group_soft_affinity $name", ({ params, request, want }) => {
  expect(activationsOf({ name, params }, hosts, request)).toEqual(want);
});

test("members that are only claimed count too", () => {
  const cloud = aCloud([...hosts, aPipeline("p", { weighers: [{ name }] })]);
  const ask = () =>
    cloud.nova(aNovaRequest(["a", "b", "c"], { ...inGroup("soft-anti-affinity"), pipeline: "p" }))
      .hosts[0];
  expect([ask(), ask(), ask(), ask()]).toEqual(["a", "b", "c", "a"]);
});
