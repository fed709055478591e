import { describe, expect, test } from "vitest";
import { inGroup, intent, internalIntents, readOnly } from "../../../../test/steps/trial.ts";
import { aCloud, claimMs } from "../../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../../test/support/nova.ts";
import { aHypervisor, aPipeline } from "../../../../test/support/resources.ts";
import { readNovaCall } from "./nova-call.ts";

const [kvm, hana] = ["kvm-general-purpose-load-balancing", "kvm-hana-bin-packing"];
const allFilters = `${kvm}-all-filters-enabled`;
const everyPipeline = [
  kvm,
  hana,
  allFilters,
  "vmware-general-purpose-load-balancing",
  "vmware-hana-bin-packing",
];

const read = (body, { stored = everyPipeline, ...settings } = {}) =>
  readNovaCall(body, {
    settings: {
      novaPipeline: "fallback",
      evacuationShuffleK: 0,
      experimentalProjectIDs: [],
      ...settings,
    },
    pipelineSpec: (name) => (stored.includes(name) ? aPipeline(name).spec : undefined),
    newId: () => "made-up",
    random: () => 0,
  });

const flavor = (type, mark) => ({
  extraSpecs: {
    "capabilities:hypervisor_type": type,
    ...(mark && { "trait:CUSTOM_HANA_EXCLUSIVE_HOST": mark }),
  },
});

test.each([
  { name: "QEMU", request: flavor("QEMU"), want: kvm },
  { name: "Cloud Hypervisor", request: flavor("ch", "forbidden"), want: kvm },
  { name: "HANA on KVM", request: flavor("CH", "Required"), want: hana },
  {
    name: "VMware",
    request: flavor("VMware vCenter Server"),
    want: "vmware-general-purpose-load-balancing",
  },
  {
    name: "HANA on VMware",
    request: flavor("VMware vCenter Server", "required"),
    want: "vmware-hana-bin-packing",
  },
  { name: "a named pipeline", request: { ...flavor("QEMU"), pipeline: "mine" }, want: "mine" },
  { name: "no hypervisor type", request: {}, want: "fallback" },
  { name: "another hypervisor type", request: flavor("ironic"), want: "fallback" },
  { name: "another mark on the trait", request: flavor("QEMU", "preferred"), want: "fallback" },
  {
    name: "a pipeline that is not installed",
    request: flavor("QEMU", "required"),
    around: { stored: [kvm] },
    want: "fallback",
  },
  { name: "a reservation", request: { ...flavor("QEMU"), reservation: true }, want: allFilters },
  {
    name: "a reservation without its pipeline",
    request: { ...flavor("QEMU"), reservation: true },
    around: { stored: [kvm] },
    want: kvm,
  },
  {
    name: "an experimental project",
    request: flavor("QEMU"),
    around: { experimentalProjectIDs: ["project"] },
    want: allFilters,
  },
])("$name goes to $want", ({ request, around, want }) => {
  expect(read(aNovaRequest(["a"], request), around).pipeline).toBe(want);
});

test.each([
  { field: "vcpus", request: { vcpus: "4" } },
  { field: "memory_mb", request: { memoryMb: -1 } },
  { field: "flavor", request: { spec: { flavor: null } } },
  { field: "ignore_hosts", request: { spec: { ignore_hosts: "a" } } },
  { field: "policy", request: inGroup("nearby") },
  {
    field: "max_server_per_host",
    request: inGroup("anti-affinity", { _rules: { max_server_per_host: "two" } }),
  },
  { field: "reservation", request: { ...flavor("VMware vCenter Server"), reservation: true } },
  ...["skip_history", "skip_inflight", "skip_committed_resource_tracking"].map((key) => ({
    field: "read_only",
    request: { options: { ...readOnly, [key]: false } },
  })),
])("a bad $field is refused by name", ({ field, request }) => {
  expect(() => read(aNovaRequest(["a"], request))).toThrow(field);
});

test.each([
  [{}, "missing weight for host"],
  [{ a: 1, b: 1 }, "weight assigned to unknown host"],
])("the weights %j for host a are refused", (weights, message) => {
  expect(() => read({ ...aNovaRequest(["a"]), weights })).toThrow(message);
});

test("keys match in any case, and nulls and unknown keys are ignored", () => {
  const { spec, hosts, weights } = aNovaRequest(["a"], { id: null });
  const body = {
    Spec: spec,
    HOSTS: [...hosts, ...hosts],
    weights,
    context: null,
    options: null,
    novelty: 1,
  };
  const { workload, offer } = read(body).request;
  expect([workload.id, offer.names]).toEqual(["made-up", ["a"]]);
});

const fleet = ["a", "b", "c"].map((name) => aHypervisor(name));

test.each([
  ...["resize", "live_migrate", "evacuate"].map((name) => [intent(name), 1]),
  [{}, 1],
  [{ options: { lock_reservations: true } }, 1],
  [{ options: { ...readOnly, read_only: false } }, 1],
  [{ options: readOnly }, 0],
  [{ options: { assume_empty_hosts: true } }, 0],
  [{ options: { ignored_reservation_types: ["FailoverReservation"] } }, 0],
  [{ sandboxed: true }, 0],
  ...["rebuild", ...internalIntents].map((name) => [intent(name), 0]),
])("%j makes %i claims", (request, claims) => {
  const cloud = aCloud(fleet);
  expect(cloud.nova(aNovaRequest(["a"], request)).hosts).toEqual(["a"]);
  expect(cloud.ledger.claims.size).toBe(claims);
});

test.each([
  [0, ["c", "b", "a"]],
  [-1, ["c", "b", "a"]],
  [2, ["c", "b"]],
  [4, ["c", "b", "a"]],
])("max_candidates %i answers %j", (max_candidates, want) => {
  const body = aNovaRequest({ a: 1, b: 2, c: 3 }, { options: { max_candidates } });
  expect(aCloud(fleet).nova(body).hosts).toEqual(want);
});

test.each([
  { name: "an empty offer gets nothing", offer: [], want: [] },
  {
    name: "ignorePreselection opens the fleet to an empty offer",
    offer: [],
    request: { pipeline: "open" },
    want: ["a", "b", "c"],
  },
  {
    name: "so does preselectAllHosts",
    offer: [],
    request: { preselectAllHosts: true },
    want: ["a", "b", "c"],
  },
  {
    name: "an offer keeps its hosts and weights all the same",
    offer: { b: 1, c: 2 },
    request: { pipeline: "open" },
    want: ["c", "b"],
  },
])("$name", ({ offer, request, want }) => {
  const cloud = aCloud([...fleet, aPipeline("open", { ignorePreselection: true })]);
  expect(cloud.nova(aNovaRequest(offer, request)).hosts).toEqual(want);
});

test("only an evacuation's leading hosts are shuffled, and its claim follows the answer", () => {
  const cloud = aCloud(fleet, { settings: { evacuationShuffleK: 2 } });
  const orders = (name) => {
    const seen = Array.from({ length: 6 }, () => {
      const { hosts, claim, explanation } = cloud.nova(
        aNovaRequest(["a", "b", "c"], { vcpus: 1, ...intent(name) }),
      );
      expect([claim.host, explanation.best[0].host]).toEqual([hosts[0], hosts[0]]);
      return hosts.join("");
    });
    return new Set(seen);
  };
  expect(orders("evacuate")).toEqual(new Set(["abc", "bac"]));
  expect(orders("resize")).toEqual(new Set(["abc"]));
});

describe("a batch", () => {
  const member = (id, offer) =>
    aNovaRequest(offer, { id, requestId: "req", vcpus: 32, spec: { num_instances: 2 } });
  const claimsIn = ({ ledger }) => [...ledger.claims.values()].map(({ host }) => host).sort();

  test.each([[["c"]], [[]]])("keeps its claims when the call for alternates offers %j", (offer) => {
    const cloud = aCloud(fleet);
    for (const id of ["one", "two"]) cloud.nova(member(id, ["a", "b", "c"]));
    expect(cloud.nova(member("two", offer)).hosts).toEqual(offer);
    expect(claimsIn(cloud)).toEqual(["a", "b"]);
  });

  test("loses its claims when one server is refused", () => {
    const cloud = aCloud(fleet);
    for (const id of ["one", "two"]) cloud.nova(member(id, ["a"]));
    expect(claimsIn(cloud)).toEqual([]);
  });
});

test("a claim holds its room until it runs out", () => {
  const cloud = aCloud(fleet);
  const askAfter = (ms) => {
    cloud.wait(ms);
    return cloud.nova(aNovaRequest(["a"], { vcpus: 32 })).hosts;
  };
  expect([0, claimMs - 1, 1].map(askAfter)).toEqual([["a"], [], ["a"]]);
});
