import { expect, test } from "vitest";
import {
  activationsOf,
  inGroup,
  paramProblems,
  stale,
  using,
} from "../../../../../test/steps/trial.ts";
import { aHypervisor, aReservation } from "../../../../../test/support/resources.ts";

const weighing = (name) => (resourceWeights) => ({ name, params: { resourceWeights } });
const binpack = weighing("kvm_binpack");
const smaller = weighing("kvm_prefer_smaller_hosts");
const pinnedOnly = { status: { capacity: { pcpu: 32, memory: "128Gi" } } };

// The VM has 4 CPUs and 8Gi, and the host 32 and 128Gi.
test.each([
  { name: "counts the VM, in MiB", weights: { memory: 1 }, want: 0.0625 },
  { name: "counts what is used", host: using(12, "24Gi"), weights: { cpu: 1 }, want: 0.5 },
  {
    name: "takes the weighted mean",
    host: using(12, "24Gi"),
    weights: { cpu: 3, memory: 1 },
    want: 0.4375,
  },
  { name: "may exceed one", host: using(36, "0"), weights: { cpu: 1 }, want: 1.25 },
  {
    name: "counts overcommit",
    host: { status: { effectiveCapacity: { cpu: 64 } } },
    weights: { cpu: 1 },
    want: 0.0625,
  },
  {
    name: "scores a host without an allocation",
    host: { status: { allocation: undefined } },
    weights: { cpu: 1 },
    want: 0.125,
  },
  { name: "counts reservations", others: [aReservation("slot")], weights: { cpu: 1 }, want: 0.375 },
  {
    name: "skips a resource that the host lacks",
    host: pinnedOnly,
    weights: { cpu: 9, memory: 1 },
    want: 0.0625,
  },
  { name: "is neutral when none remains", host: pinnedOnly, weights: { cpu: 1 }, want: 0 },
  { name: "is neutral on stale figures", host: stale, weights: { cpu: 1 }, want: 0 },
  {
    name: "counts one VM of a batch",
    request: { spec: { num_instances: 4 } },
    weights: { cpu: 1 },
    want: 0.125,
  },
  {
    name: "counts all of an affinity batch",
    request: { spec: { num_instances: 4, ...inGroup("affinity").spec } },
    weights: { cpu: 1 },
    want: 0.5,
  },
])("kvm_binpack $name", ({ host, others = [], request, weights, want }) => {
  expect(activationsOf(binpack(weights), [aHypervisor("a", host), ...others], request)).toEqual([
    want,
  ]);
});

test.each([
  {
    name: "runs from smallest to largest",
    hosts: [{ cpu: 16 }, { cpu: 32 }, { cpu: 80 }],
    weights: { cpu: 1 },
    want: [1, 0.75, 0],
  },
  {
    name: "takes the weighted mean",
    hosts: [{ cpu: 16 }, { memory: "64Gi" }],
    weights: { cpu: 3, memory: 1 },
    want: [0.75, 0.25],
  },
  {
    name: "skips a resource that all have alike",
    hosts: [{ cpu: 16 }, {}],
    weights: { cpu: 1, memory: 9 },
    want: [1, 0],
  },
  { name: "is neutral for one host", hosts: [{}], weights: { cpu: 1 }, want: [0] },
  {
    name: "is neutral with zero weights",
    hosts: [{ cpu: 16 }, {}],
    weights: { cpu: 0 },
    want: [0, 0],
  },
  {
    name: "does not take a missing resource as the smallest",
    hosts: [pinnedOnly, { cpu: 16 }, {}],
    weights: { cpu: 1 },
    want: [0, 1, 0],
  },
  {
    name: "leaves stale hosts out of the range",
    hosts: [{ cpu: 8, ...stale }, { cpu: 16 }, {}],
    weights: { cpu: 1 },
    want: [0, 1, 0],
  },
])("kvm_prefer_smaller_hosts $name", ({ hosts, weights, want }) => {
  expect(
    activationsOf(
      smaller(weights),
      hosts.map((host, at) => aHypervisor(`h${at}`, host)),
    ),
  ).toEqual(want);
});

test.each([
  ["best_fit", [0, -0.4531, -0.9531]],
  ["most_free", [0, 0.9063, 0.9531]],
])("%s scores a host that the VM fills, an empty one and a larger one", (name, want) => {
  const hosts = [
    aHypervisor("a", using(28, "120Gi")),
    aHypervisor("b"),
    aHypervisor("c", { cpu: 64, memory: "256Gi" }),
  ];
  expect(activationsOf(name, hosts)).toEqual(want);
});

test.each([
  ["kvm_binpack", undefined],
  ["kvm_binpack", {}],
  ["kvm_binpack", { cpu: 0 }],
  ["kvm_binpack", { cpu: 1, disk: 1 }],
  ["kvm_prefer_smaller_hosts", {}],
  ["kvm_prefer_smaller_hosts", { memory: -1 }],
])("%s rejects the weights %j", (name, resourceWeights) => {
  expect(paramProblems(name, { resourceWeights })).toEqual([
    expect.stringMatching(/^resourceWeights/),
  ]);
});
