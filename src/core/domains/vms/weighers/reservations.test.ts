import { describe, expect, test } from "vitest";
import {
  activationsOf,
  aFailoverSlot,
  intent,
  paramProblems,
} from "../../../../../test/steps/trial.ts";
import { aHypervisor, aReservation } from "../../../../../test/support/resources.ts";

const hosts = ["a", "b", "c"].map((name) => aHypervisor(name));
const unready = { conditions: [] };

describe("kvm_failover_evacuation", () => {
  const covering = (status) => aFailoverSlot("slot", "a", { vms: ["vm"], status });

  test.each([
    { name: "favours the VM's slot", slot: covering(), want: [1, 0.1, 0.1] },
    {
      name: "takes its weights from params",
      slot: covering(),
      params: { failoverHostWeight: 3, defaultHostWeight: 0 },
      want: [3, 0, 0],
    },
    {
      name: "favours where a moving slot stands",
      slot: covering({ host: "b" }),
      want: [0.1, 1, 0.1],
    },
    { name: "ignores an unready slot", slot: covering(unready), want: [0.1, 0.1, 0.1] },
    {
      name: "ignores the slots of other VMs",
      slot: aFailoverSlot("slot", "a", { vms: ["other"] }),
      want: [0.1, 0.1, 0.1],
    },
    {
      name: "is neutral for other intents",
      slot: covering(),
      request: intent("live_migrate"),
      want: [0, 0, 0],
    },
  ])("$name", ({ slot, params, request = intent("evacuate"), want }) => {
    expect(
      activationsOf({ name: "kvm_failover_evacuation", params }, [...hosts, slot], request),
    ).toEqual(want);
  });
});

describe("kvm_failover_reservation_consolidation", () => {
  const name = "kvm_failover_reservation_consolidation";
  const slots = [
    aFailoverSlot("one", "a", { group: "v1" }),
    aFailoverSlot("two", "a", { group: "v2" }),
    aFailoverSlot("three", "a", { group: "v2" }),
    aFailoverSlot("moving", "c", { group: "v1", status: { host: "b" } }),
    aFailoverSlot("unready", "c", { status: unready }),
  ];
  const reserving = (group) => intent("reserve_for_failover", { _cortex_resource_group: group });

  test.each([
    {
      name: "gives each host its share of the slots",
      request: reserving(""),
      want: [0.75, 0.25, 0],
    },
    {
      name: "takes a little off for the same group",
      request: reserving("v2"),
      want: [0.7, 0.25, 0],
    },
    {
      name: "takes its weights from params",
      params: { totalCountWeight: 2, sameSpecPenalty: 1 },
      request: reserving("v1"),
      want: [1.25, 0.25, 0],
    },
    { name: "is neutral without slots", others: [], request: reserving("v1"), want: [0, 0, 0] },
    { name: "is neutral for other intents", request: intent("evacuate"), want: [0, 0, 0] },
  ])("$name", ({ others = slots, params, request, want }) => {
    expect(activationsOf({ name, params }, [...hosts, ...others], request)).toEqual(want);
  });

  test.each([
    [0, 0, []],
    [1, 0.99, []],
    [1, 1, ["sameSpecPenalty"]],
    [1, -0.1, ["sameSpecPenalty"]],
  ])(
    "with weight %d and penalty %d finds fault with %j",
    (totalCountWeight, sameSpecPenalty, want) => {
      expect(paramProblems(name, { totalCountWeight, sameSpecPenalty })).toEqual(want);
    },
  );
});

describe("kvm_committed_resource_reservation", () => {
  const slot = (terms = {}, rest = {}) =>
    aReservation("slot", {
      memory: "8Gi",
      spec: {
        committedResourceReservation: { projectID: "project", resourceGroup: "v2", ...terms },
      },
      ...rest,
    });
  const ofGroup = { extraSpecs: { "quota:hw_version": "v2" } };
  const [steered, level] = [
    [1, 0.1, 0.1],
    [0.1, 0.1, 0.1],
  ];

  test.each([
    { name: "finds the group in the flavor", slot: slot(), want: steered },
    {
      name: "prefers the group in the hint",
      slot: slot({ resourceGroup: "v1" }),
      request: { ...ofGroup, hints: { _cortex_resource_group: "v1" } },
      want: steered,
    },
    {
      name: "finds an older slot by flavor name",
      slot: slot({ resourceGroup: "", resourceName: "m1" }),
      request: {},
      want: steered,
    },
    {
      name: "needs the last MiB",
      slot: slot(),
      request: { ...ofGroup, memoryMb: 8193 },
      want: level,
    },
    {
      name: "counts pending VMs",
      slot: slot({ allocations: { other: { resources: { memory: "1Mi" } } } }),
      want: level,
    },
    { name: "ignores another project", slot: slot({ projectID: "other" }), want: level },
    { name: "ignores another group", slot: slot({ resourceGroup: "v1" }), want: level },
    { name: "ignores an unready slot", slot: slot({}, { status: unready }), want: level },
    { name: "is neutral without a group", slot: slot(), request: {}, want: [0, 0, 0] },
    {
      name: "is neutral for a new failover slot",
      slot: slot(),
      request: { ...ofGroup, ...intent("reserve_for_failover") },
      want: [0, 0, 0],
    },
  ])("$name", ({ slot, request = ofGroup, want }) => {
    expect(activationsOf("kvm_committed_resource_reservation", [...hosts, slot], request)).toEqual(
      want,
    );
  });
});
