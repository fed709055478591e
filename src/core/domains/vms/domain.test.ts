import { describe, expect, test } from "vitest";
import {
  activationsOf,
  inGroup,
  intent,
  internalIntents,
  paramProblems,
  running,
  toDestination,
  tryFilter,
  using,
} from "../../../../test/steps/trial.ts";
import { aCloud } from "../../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../../test/support/nova.ts";
import { aHypervisor, aPipeline } from "../../../../test/support/resources.ts";
import { vmDomain } from "./domain.ts";

const binpack = { name: "kvm_binpack", params: { resourceWeights: { cpu: 1 } } };
const excluding = (host, rest = {}) => ({
  name: "filter_exclude_hosts",
  params: { excludedHosts: [host] },
  ...rest,
});

// With the VM's 4 CPUs, kvm_binpack gives these 0.8 and 0.2.
const fleet = [
  aHypervisor("a", {
    cpu: 100,
    status: { allocation: { cpu: 76 }, traits: ["CUSTOM_HANA_EXCLUSIVE"] },
  }),
  aHypervisor("b", {
    cpu: 100,
    status: { allocation: { cpu: 16 }, domainCapabilities: { hypervisorType: "ch" } },
  }),
];
const run = (spec, offer = ["b", "a"], request = {}, resources = fleet) =>
  aCloud([...resources, aPipeline("p", spec)]).nova(
    aNovaRequest(offer, { ...request, pipeline: "p" }),
  );

describe("scoring", () => {
  test("adds each weigher's share to the squashed weight", () => {
    const { best, gap, decidedBy } = run(
      { filters: [excluding("c")], weighers: [{ ...binpack, multiplier: -1 }] },
      { a: 1, b: 0 },
    ).explanation;
    const near = (value) => expect.closeTo(value, 3);
    expect(best).toMatchObject([
      {
        host: "a",
        score: near(0.0976),
        shares: [{ share: near(0.7616) }, { step: "kvm_binpack", share: near(-0.664) }],
      },
      { host: "b", score: near(-0.1974) },
    ]);
    expect([gap, decidedBy]).toEqual([near(0.295), [{ step: "caller's weight", otherwise: "b" }]]);
  });

  test("keeps weights raw when there is no weigher", () => {
    expect(run({}, { a: 500, b: 501 }).explanation.best.map(({ score }) => score)).toEqual([
      501, 500,
    ]);
  });

  test.each([
    ["by the raw weight", { a: 500, b: 501 }, ["b", "a"]],
    ["then by the order of the offer", { b: 1, a: 1 }, ["b", "a"]],
    ["and by name without an offer", {}, ["a", "b"]],
  ])("breaks ties %s", (_, offer, want) => {
    expect(
      run({ ignorePreselection: true, weighers: [{ ...binpack, multiplier: 0 }] }, offer).hosts,
    ).toEqual(want);
  });

  test("leaves the caller's weights out when they only break ties", () => {
    expect(run({ weighers: [binpack] }, { a: 0, b: 9 }).hosts[0]).toBe("b");
    expect(
      run({ weighers: [binpack], berth: { callerWeights: "ties" } }, { a: 0, b: 9 }).hosts[0],
    ).toBe("a");
  });

  test("runs no weigher when no host is left", () => {
    const { outcome, explanation } = run({ filters: [excluding("a")], weighers: [binpack] }, ["a"]);
    expect([outcome, explanation.steps.filter(({ failure }) => failure)]).toEqual(["refused", []]);
  });

  test("gives each use of a step its own params and name", () => {
    const { hosts, explanation } = run({
      filters: [excluding("a"), excluding("c"), excluding("b", { alias: "rack" })],
    });
    expect(hosts).toEqual([]);
    expect(explanation.steps.slice(0, 3).map(({ step, removed }) => [step, removed])).toEqual([
      ["filter_exclude_hosts", 1],
      ["filter_exclude_hosts #2", 0],
      ["filter_exclude_hosts (rack)", 1],
    ]);
  });

  test("refuses with a misspelt filter, and goes on without a misspelt weigher", () => {
    expect(run({ filters: [{ name: "filter_corect_az" }] })).toMatchObject({
      outcome: "failed",
      hosts: [],
    });
    const { hosts, explanation } = run({ weighers: [{ name: "kvm_binpak" }] });
    expect([hosts, explanation.steps.at(-1)]).toMatchObject([
      ["b", "a"],
      { state: "failed", failure: expect.stringContaining("kvm_binpack") },
    ]);
  });
});

describe("params", () => {
  test.each([
    [{ excludedHosts: ["b"] }],
    [{ EXCLUDEDHOSTS: ["b"] }],
    [[{ key: "excludedHosts", stringListValue: ["b"] }]],
    [[{ key: "excludedhosts", stringListValue: ["b"] }]],
  ])("are read from %j", (params) => {
    expect(run({ filters: [{ name: "filter_exclude_hosts", params }] }).hosts).toEqual(["a"]);
  });

  const lock = { key: "lockReserved", boolValue: true };

  test.each([
    ["kvm_binpack", [{ key: "resourceWeights", floatMapValue: { memory: 1 } }], 0],
    [
      "kvm_failover_evacuation",
      [
        { key: "failoverHostWeight", intValue: 2 },
        { key: "defaultHostWeight", floatValue: 0.5 },
      ],
      0,
    ],
    ["filter_has_enough_capacity", [{ key: "lockReserved", boolValue: false }], 0],
    ["filter_has_enough_capacity", [lock, { ...lock, key: "LOCKRESERVED" }], 1],
    ["filter_has_enough_capacity", [{ key: "lockReserved" }], 1],
    ["filter_has_enough_capacity", [{ ...lock, intValue: 1 }], 1],
    ["filter_has_enough_capacity", [{ key: "lockReserved", stringValue: "true" }], 1],
    ["filter_has_enough_capacity", { lockReservd: true, ignoredReservationTypes: ["Failover"] }, 2],
    ["filter_correct_az", [], 0],
    ["filter_correct_az", [lock], 1],
  ])("of %s as %j have %i problems", (name, params, count) => {
    expect(paramProblems(name, params)).toHaveLength(count);
  });

  test("leave nothing behind for the next review", () => {
    expect(paramProblems("kvm_binpack", { resourceWeights: { disk: 1 } })).not.toEqual([]);
    expect(paramProblems("kvm_binpack", binpack.params)).toEqual([]);
  });
});

describe("scope", () => {
  const selector = (subject, value, action) => ({ subject, value, action });

  test.each([
    { specSelectors: [selector("flavor", "1", "continue")], runs: true },
    { specSelectors: [selector("flavor", "hana", "continue")], runs: false },
    { specSelectors: [selector("flavor", "m", "skip")], runs: false },
    { specSelectors: [selector("flavor", "hana", "skip")], runs: true },
    { specSelectors: [selector("vmware", true, "continue")], runs: true },
    { specSelectors: [selector("vmware", false, "continue")], runs: false },
    {
      specSelectors: [selector("flavor", "m1", "continue"), selector("vmware", true, "skip")],
      runs: false,
    },
  ])("$specSelectors runs a step for a VMware m1: $runs", ({ specSelectors, runs }) => {
    const scope = { specSelectors };
    const first = (spec) => run(spec, ["b", "a"], { vmware: true }).hosts[0];
    expect(first({ filters: [excluding("b", { scope })] })).toBe(runs ? "a" : "b");
    expect(first({ weighers: [{ ...binpack, scope }] })).toBe(runs ? "a" : "b");
  });

  const hana = (operation) => ({ subject: "trait", type: "infix", value: "HANA", operation });
  const ch = (operation) => ({ subject: "hypervisorType", value: "CH", operation });

  test.each([
    ["an intersection", [hana("intersection")], [0.8, 0]],
    ["a difference", [hana("difference")], [0, 0.2]],
    ["a union with all hosts", [hana("union")], [0.8, 0.2]],
    ["an intersection, then a union", [hana("intersection"), ch("union")], [0.8, 0.2]],
    ["a union, then an intersection", [hana("union"), ch("intersection")], [0, 0.2]],
  ])("limits a weigher to %s", (_, hostSelectors, want) => {
    expect(activationsOf({ ...binpack, scope: { hostSelectors } }, fleet)).toEqual(want);
  });

  test("lets a filter's removals stand outside its hosts", () => {
    expect(
      run({ filters: [excluding("b", { scope: { hostSelectors: [hana("intersection")] } })] })
        .hosts,
    ).toEqual(["a"]);
  });

  const scope = { sandbox: true };

  test.each([
    ["filter", { filters: [excluding("b", { scope })] }],
    ["weigher", { weighers: [{ ...binpack, scope }] }],
  ])("explains a sandboxed %s, and applies it only to a sandboxed call", (role, spec) => {
    const { hosts, explanation } = run(spec);
    expect(hosts).toEqual(["b", "a"]);
    expect(explanation.steps.filter(({ state }) => state === "sandboxed")).toMatchObject([
      { role, wouldChoose: "a" },
    ]);
    expect(run(spec, ["b", "a"], { sandboxed: true }).hosts[0]).toBe("a");
  });

  test("lets a sandboxed filter break without harm", () => {
    const request = intent("live_migrate", { source_host: "gone" });
    expect(
      run({ filters: [{ name: "filter_live_migratable", scope }] }, ["a"], request).hosts,
    ).toEqual(["a"]);
  });
});

describe("guards", () => {
  const capacityWith = (scope) => ({ filters: [{ name: "filter_has_enough_capacity", scope }] });

  test.each([
    { name: "a full host", host: using(32, "0") },
    { name: "a closed host", host: { spec: { maintenance: "manual" } } },
    {
      name: "anti-affinity",
      host: running("m"),
      request: inGroup("anti-affinity", { members: ["m"] }),
    },
    { name: "affinity", request: inGroup("affinity", { hosts: ["b"] }) },
    {
      name: "a full host when the filter is sandboxed",
      host: using(32, "0"),
      spec: capacityWith({ sandbox: true }),
    },
    {
      name: "a full host when the filter is out of scope",
      host: using(32, "0"),
      spec: capacityWith({ specSelectors: [{ subject: "flavor", value: "m1", action: "skip" }] }),
    },
  ])("refuse for $name, though no listed filter does", ({ host, request, spec = {} }) => {
    const { hosts, explanation } = run(spec, ["a"], request, [aHypervisor("a", host)]);
    expect([hosts, explanation.steps.find(({ removed }) => removed).role]).toEqual([[], "guard"]);
  });

  test("let an unknown host through", () => {
    expect(run({}, ["metal"]).hosts).toEqual(["metal"]);
  });

  test.each(internalIntents)("do not apply to %s", (name) => {
    expect(run({}, ["a"], { vcpus: 100, ...intent(name) }).hosts).toEqual(["a"]);
  });
});

describe("a host without a Hypervisor", () => {
  const dropping = [
    "filter_status_conditions",
    "filter_correct_az",
    "filter_capabilities",
    "filter_has_requested_traits",
    "filter_has_accelerators",
    "filter_external_customer",
    "filter_instance_group_anti_affinity",
    "filter_live_migratable",
    "filter_requested_destination",
    "filter_has_enough_capacity",
    "filter_maintenance",
    "filter_packed_virtqueue",
    "filter_disabled",
    "filter_compute_capabilities",
  ];
  // It turns on every filter that could drop the host.
  const request = {
    ...intent("live_migrate", { source_host: "b", domain_name: "iaas-x" }),
    extraSpecs: {
      "capabilities:cpu_arch": "x86_64",
      "trait:GOLD": "forbidden",
      "accel:device_profile": "gpu",
      "hw:virtio_packed_ring": "true",
    },
    spec: {
      availability_zone: "az-a",
      ...inGroup("anti-affinity", { members: ["m"] }).spec,
      ...toDestination({ aggregates: ["u1"] }).spec,
    },
  };

  test.each(
    vmDomain.filters.map(({ name }) => [dropping.includes(name) ? "dropped" : "kept", name]),
  )("is %s by %s, and kept for a trusted caller", (fate, name) => {
    const params = name === "filter_external_customer" ? { domainNamePrefixes: ["iaas-"] } : {};
    const row = { host: null, others: [aHypervisor("b")], request };
    expect(tryFilter({ name, params }, row).outcome).toBe(fate === "kept" ? "placed" : "refused");
    expect(tryFilter({ name, params }, { ...row, trustCaller: true }).outcome).toBe("placed");
  });
});
