import { expect, test } from "vitest";
import { aPool, aShareCall, aStorageSite, aVolumeCall } from "../../../../test/support/storage.ts";
import { KnowledgeBase } from "../../knowledge/knowledge-base.ts";
import { knownOf } from "../../knowledge/known.ts";
import { finish } from "../../work.ts";

const calls = { cinder: aVolumeCall, manila: aShareCall };

/** "pass", or the kind and code of what was said about the one pool. */
function verdictOn(service, capabilities, wish) {
  const site = aStorageSite(service, [aPool("a", capabilities)]);
  const [reason] = site.ask(calls[service](["a"], wish)).explanation.reasons;
  return reason ? `${reason.kind} ${reason.code}` : "pass";
}

const thinVolumes = { thin_provisioning_support: true, max_over_subscription_ratio: "2.0" };
const thinShares = { thin_provisioning: [true, false], max_over_subscription_ratio: 2 };
const halfUsed = { free_capacity_gb: 50, provisioned_capacity_gb: 60, reserved_percentage: 10 };
const thick = { specs: { "provisioning:type": "thick" } };

test.each([
  ["cinder", "free space", { free_capacity_gb: 40.9 }, {}, 40],
  ["cinder", "what is not reserved or provisioned", halfUsed, {}, 30],
  ["cinder", "allocated for want of provisioned", { allocated_capacity_gb: 70 }, {}, 30],
  ["cinder", "thin room", { ...halfUsed, ...thinVolumes }, {}, 120],
  ["cinder", "thick room for a thick type", { ...halfUsed, ...thinVolumes }, thick, 30],
  ["cinder", "the default ratio", { ...halfUsed, thin_provisioning_support: true }, {}, 1740],
  [
    "cinder",
    "an automatic ratio",
    { ...halfUsed, ...thinVolumes, max_over_subscription_ratio: "auto" },
    {},
    135,
  ],
  ["manila", "free space less the reserve", halfUsed, {}, 40],
  ["manila", "free space times the ratio", { ...halfUsed, ...thinShares }, {}, 80],
  ["manila", "what is not provisioned", { ...thinShares, provisioned_capacity_gb: 170 }, {}, 30],
  [
    "manila",
    "thick room for a thick type",
    { ...halfUsed, ...thinShares },
    { specs: { thin_provisioning: "<is> False" } },
    40,
  ],
  [
    "manila",
    "the reserve for snapshots",
    { ...halfUsed, reserved_snapshot_percentage: 5 },
    { snapshot: "s" },
    45,
  ],
  ["manila", "free space of an unknown total", { total_capacity_gb: "unknown" }, {}, 100],
])("%s counts %s", (service, _, capabilities, wish, mostGiB) => {
  expect(verdictOn(service, capabilities, { ...wish, size: mostGiB })).toBe("pass");
  expect(verdictOn(service, capabilities, { ...wish, size: mostGiB + 1 })).toBe("not-now no-room");
});

const reserving = { reserved_percentage: 5 };

test.each([
  ["cinder", { free_capacity_gb: "infinite", ...reserving }, "pass"],
  ["cinder", { free_capacity_gb: "unknown" }, "unchecked unknown-capacity"],
  ["cinder", { total_capacity_gb: "infinite" }, "pass"],
  ["cinder", { total_capacity_gb: "unknown" }, "unchecked unknown-capacity"],
  ["cinder", { total_capacity_gb: "infinite", ...reserving }, "never reserve-of-unknown"],
  ["cinder", { ...thinVolumes, max_over_subscription_ratio: 0.5 }, "never ratio-below-one"],
  ["cinder", { total_capacity_gb: 0 }, "never too-small"],
  ["cinder", {}, "never too-small"],
  ["manila", { free_capacity_gb: "unknown", ...reserving }, "unchecked unknown-capacity"],
  ["manila", { free_capacity_gb: "infinite" }, "unchecked unknown-capacity"],
  ["manila", { total_capacity_gb: "unknown", ...reserving }, "never reserve-of-unknown"],
  ["manila", { ...thinShares, max_over_subscription_ratio: 0.5 }, "never ratio-below-one"],
])("for 500 GiB, %s takes %j as: %s", (service, capabilities, want) => {
  expect(verdictOn(service, capabilities, { size: 500 })).toBe(want);
});

test.each(["cinder", "manila"])(
  "%s: a pool without figures passes, last and unclaimed",
  (service) => {
    const site = aStorageSite(service, [aPool("known")]);
    expect(site.ask(calls[service]({ stranger: 1, known: 0 })).hosts).toEqual([
      "known",
      "stranger",
    ]);
    const alone = site.ask(calls[service]({ b: 0, a: 1 }));
    expect([alone.hosts, alone.claim]).toEqual([["a", "b"], undefined]);
  },
);

const countsOf = (answers) =>
  Object.fromEntries(
    ["a", "b", "c"].map((pool) => [pool, answers.filter((it) => it.hosts[0] === pool).length]),
  );
const threePools = ["a", "b", "c"].map((name) => aPool(name));
const favouringA = { a: 1, b: 0.5, c: 0 };

test("a pipeline with no steps keeps the caller's order, and still overfills no pool", () => {
  const site = aStorageSite("cinder", threePools, { pipeline: { filters: [], weighers: [] } });
  const answers = Array.from({ length: 10 }, () => site.ask(aVolumeCall(favouringA, { size: 30 })));
  expect(answers.map((it) => it.hosts[0] ?? "-").join("")).toBe("aaabbbccc-");
  expect(answers[9].explanation.reasons[0].example).toBe("is short by 20 GiB: needs 30, 10 free");
});

test("the built-in pipeline follows the caller, until a burst eats into a pool", () => {
  const site = aStorageSite("cinder", threePools);
  const answers = Array.from({ length: 9 }, () => site.ask(aVolumeCall(favouringA)));
  expect(answers[0].hosts).toEqual(["a", "b", "c"]);
  expect(countsOf(answers)).toEqual({ a: 3, b: 3, c: 3 });
});

test("a burst spreads over pools that do not know their size", () => {
  const pools = ["a", "b", "c"].map((name) => aPool(name, { free_capacity_gb: "unknown" }));
  const site = aStorageSite("manila", pools);
  const answers = Array.from({ length: 6 }, () => site.ask(aShareCall(["a", "b", "c"])));
  expect(countsOf(answers)).toEqual({ a: 2, b: 2, c: 2 });
});

test("a clone is claimed on the backend of its source", () => {
  const weights = { "h@x#1": 1, "h@xy#1": 0.7, "h@y#1": 0.5, "h@y#2": 0 };
  const site = aStorageSite(
    "cinder",
    Object.keys(weights).map((name) => aPool(name)),
  );
  const clone = (backend) =>
    site.ask(aVolumeCall(weights, { spec: { resource_backend: backend } }));
  expect(clone("h@y")).toMatchObject({ hosts: ["h@y#1", "h@y#2"], claim: { host: "h@y#1" } });
  expect(clone("h@y#2").hosts).toEqual(["h@y#2"]);
  expect(clone("h@x").hosts).toEqual(["h@x#1"]);
  const clustered = clone("cluster@y#1");
  expect([clustered.hosts.length, clustered.claim]).toEqual([4, undefined]);
});

test("a pool on a busy NetApp node sinks, until the Knowledge is stale", () => {
  const extractor = "netapp_storage_pool_cpu_usage_extractor";
  const asOf = Date.parse("2030-01-01T00:00:00Z");
  const features = [{ StoragePoolName: "a", AvgCPUUsagePct: 4, MaxCPUUsagePct: 50 }];
  const known = finish(
    knownOf({ extractor, features, asOf, staleAt: asOf + 1000, limitedBy: "x" }),
  );
  const extracted = new KnowledgeBase();
  extracted.put({ name: "netapp-storage-pool-cpu-usage-manila", extractor, known });
  const params = {
    ...{ avgCPUUsageUpperBound: 10, avgCPUUsageActivationUpperBound: -0.75 },
    ...{ maxCPUUsageUpperBound: 10, maxCPUUsageActivationUpperBound: -0.25 },
  };
  const pipeline = { weighers: [{ name: "netapp_cpu_usage_balancing", params }] };
  const site = aStorageSite("manila", threePools, { pipeline, knowledge: { extracted } });
  const { hosts, explanation } = site.ask(aShareCall(["a", "b"]));
  expect(hosts).toEqual(["b", "a"]);
  expect(explanation.best[1].shares[1].activation).toBeCloseTo(-0.3 - 0.25);
  site.wait(1000);
  const later = site.ask(aShareCall(["a", "b"]));
  expect(later.hosts).toEqual(["a", "b"]);
  expect(later.explanation.steps.at(-1).failure).toContain("is stale");
});
