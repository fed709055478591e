import { expect, test } from "vitest";
import { intent, toDestination, tryFilter } from "../../../../../test/steps/trial.ts";

const name = "filter_quota_enforcement";
const where = { projectID: "project", availabilityZone: "az-a" };
const resource = (kind, name, spec, status) => ({
  apiVersion: "cortex.cloud/v1alpha1",
  kind,
  metadata: { name },
  spec,
  status,
});
const inGroupV2 = (amounts) =>
  Object.fromEntries(
    Object.entries(amounts).map(([key, value]) => [`hw_version_v2_${key}`, value]),
  );
const quota = (limits, used = {}) =>
  resource(
    "ProjectQuota",
    "quota-project-az-a",
    { ...where, quota: inGroupV2(limits) },
    { paygUsage: inGroupV2(used) },
  );
const terms = {
  ...where,
  flavorGroupName: "v2",
  resourceType: "memory",
  state: "confirmed",
  amount: "8Gi",
};
const commitment = (changes = {}, status = {}, name = "c") =>
  resource("CommittedResource", name, { ...terms, ...changes }, status);

/** The VM has 4 CPUs and 8Gi. */
const aVm = ({ spec = {}, ...rest } = {}) => ({
  extraSpecs: { "quota:hw_version": "v2" },
  spec: { availability_zone: "az-a", ...spec },
  ...rest,
});

function rulingOn(others, request = {}) {
  const { hosts, hearing } = tryFilter(
    { name, params: { enforce: true } },
    { others, request: aVm(request) },
  );
  const { decision, resource } = hearing.events[0].labels;
  expect(hosts).toEqual(decision === "reject" ? [] : ["a"]);
  return `${decision} ${resource}`.trim();
}

test.each([
  [intent("evacuate"), "accept_skipped_intent_migration"],
  [intent("live_migrate"), "accept_skipped_intent_migration"],
  [toDestination({ cell: {} }), "accept_skipped_intent_migration"],
  [intent("capacity_probe"), "accept_skipped"],
  [intent("rebuild"), "accept_skipped"],
  [intent("reserve_for_failover"), "accept_skipped_intent_internal"],
  [intent("reuse_failover_reservation"), "accept_skipped_intent_internal"],
  [intent("reserve_for_committed_resource"), "accept_skipped_intent_internal"],
  [{ spec: { project_id: "" } }, "accept_skipped_missing_data"],
  [{ spec: { availability_zone: null } }, "accept_skipped_missing_data"],
  [{ extraSpecs: { hw_version: "v2" } }, "accept_skipped_missing_data"],
  [intent("resize"), "reject ram"],
])("with no quota left, %j gets %s", (request, want) => {
  expect(rulingOn([quota({ ram: 0 })], request)).toBe(want);
});

test.each([
  { name: "no quota object", others: [], want: "accept_no_quota" },
  { name: "no limits", others: [quota({})], want: "accept_payg" },
  {
    name: "exactly enough",
    others: [quota({ ram: 10, cores: 5, instances: 2 }, { ram: 2, cores: 1, instances: 1 })],
    want: "accept_payg",
  },
  { name: "1Gi too little", others: [quota({ ram: 10 }, { ram: 3 })], want: "reject ram" },
  {
    name: "memory rounded up",
    others: [quota({ ram: 8 })],
    request: { memoryMb: 8193 },
    want: "reject ram",
  },
  { name: "one core too few", others: [quota({ cores: 3 })], want: "reject cores" },
  {
    name: "a whole batch",
    others: [quota({ instances: 2 })],
    request: { spec: { num_instances: 3 } },
    want: "reject instances",
  },
  {
    name: "quota that is spent on commitments",
    others: [quota({ ram: 11 }), commitment({ amount: "4Gi" })],
    want: "reject ram",
  },
  {
    name: "two commitments that only suffice together",
    others: ["c", "d"].map((it) => commitment({ amount: "4Gi" }, {}, it)),
    want: "accept_no_quota",
  },
])("$name gets $want", ({ others, request, want }) => {
  expect(rulingOn(others, request)).toBe(want);
});

test.each([
  { name: "is confirmed", covers: true },
  { name: "is guaranteed", changes: { state: "guaranteed" }, covers: true },
  { name: "is pending", changes: { state: "pending" }, covers: false },
  { name: "rounds up to enough", changes: { amount: "7169Mi" }, covers: true },
  { name: "is partly used", status: { usedResources: { memory: "1Gi" } }, covers: false },
  { name: "is for cores", changes: { resourceType: "cores" }, covers: false },
  { name: "is another project's", changes: { projectID: "other" }, covers: false },
  { name: "is in another zone", changes: { availabilityZone: "az-b" }, covers: false },
  { name: "is for another group", changes: { flavorGroupName: "v1" }, covers: false },
  { name: "starts now", changes: { startTime: "2030-01-01T00:00:00Z" }, covers: true },
  { name: "starts later", changes: { startTime: "2030-01-01T00:00:01Z" }, covers: false },
  { name: "ends now", changes: { endTime: "2030-01-01T00:00:00Z" }, covers: false },
  {
    name: "was accepted smaller",
    status: { acceptedSpec: { ...terms, amount: "4Gi" } },
    covers: false,
  },
])("a commitment that $name covers the VM: $covers", ({ changes, status, covers }) => {
  expect(rulingOn([quota({ ram: 0 }), commitment(changes, status)])).toBe(
    covers ? "accept_cr" : "reject ram",
  );
});

test("a commitment that goes to another project stops covering", () => {
  expect(rulingOn([commitment(), commitment({ projectID: "other" })])).toBe("accept_no_quota");
});

test("without enforce it counts and notes the rejection, and keeps the hosts", () => {
  expect(tryFilter(name, { others: [quota({ ram: 7 })], request: aVm() })).toMatchObject({
    hosts: ["a"],
    hearing: { events: [{ labels: { mode: "shadow", decision: "reject", flavor_group: "v2" } }] },
    explanation: {
      notes: [expect.stringContaining("has 7 of its hw_version_v2_ram quota left, and needs 8")],
    },
  });
});
