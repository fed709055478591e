import { expect, test } from "vitest";
import { aPool, aShareCall, aStorageSite, aVolumeCall } from "../../../../test/support/storage.ts";

const full = [aPool("a", { free_capacity_gb: 1 })];
const volume = (spec) => aVolumeCall(["a"], { id: "v", spec });
const share = (spec) => aShareCall(["a"], { id: "s", spec });
const placed = { share_instance_properties: { host: "a" } };

test.each([
  ["cinder", "extend", volume({ operation: "extend_volume" })],
  ["cinder", "retype", volume({ operation: "retype_volume" })],
  ["cinder", "retype", volume({ operation: null, migration_policy: "never" })],
  ["cinder", "migrate", volume({ operation: "migrate_volume" })],
  ["cinder", "manage", volume({ operation: "manage_existing" })],
  ["cinder", "snapshot", volume({ operation: null, volume_id: null, snapshot_id: "x" })],
  ["cinder", "other", volume({ operation: "constructor" })],
  ["cinder", "other", volume({ operation: null, volume_properties: { size: 10, host: "a" } })],
  ["manila", "extend", share({ ...placed, is_share_extend: true })],
  ["manila", "migrate", share(placed)],
  ["manila", "manage", share({ ...placed, share_properties: { size: 0 } })],
])("%s's call to %s is neither vetoed nor claimed", (service, intent, body) => {
  const site = aStorageSite(service, full);
  expect(site.readCall(body).request.workload.intent).toBe(intent);
  const { hosts, claim, explanation } = site.ask(body);
  expect([hosts, claim]).toEqual([["a"], undefined]);
  expect(explanation.notes.join()).toContain("capacity was not checked");
});

test.each([[undefined], [null], ["text"], [[1]], [{}], [{ volume_properties: 3 }]])(
  "a spec of %j passes, as it does in Cortex",
  (spec) => {
    const { hosts, claim } = aStorageSite("cinder", full).ask({ ...volume({}), spec });
    expect([hosts, claim]).toEqual([["a"], undefined]);
  },
);

test.each([[-1], ["10"], [1.5], [1e30]])("a size of %j is an error that names it", (size) => {
  expect(() => aStorageSite("cinder").ask(aVolumeCall(["a"], { size }))).toThrow(
    "spec.volume_properties.size",
  );
});

test("the id is the volume's, else the request's, else made up", () => {
  const idOf = (body) => aStorageSite("cinder").readCall(body).request.workload.id;
  expect([volume({}), volume({ volume_id: null }), {}].map(idOf)).toEqual([
    "v",
    "req-v",
    "made-up",
  ]);
});

test("a replica is claimed beside its share", () => {
  const site = aStorageSite("manila", [aPool("a")]);
  site.ask(share({}));
  site.ask(share({ active_replica_host: "a", share_instance_properties: { id: "replica" } }));
  expect([...site.ledger.claims.keys()]).toEqual(["s", "replica"]);
});

test("a repeat keeps its claim, and a retry without that pool moves it", () => {
  const site = aStorageSite("cinder", [aPool("a"), aPool("b")]);
  const ask = (offer) => site.ask(aVolumeCall(offer, { id: "v", size: 100 })).claim;
  expect([ask(["a", "b"]), ask(["a", "b"]), ask(["b"])]).toMatchObject([
    { state: "made", host: "a" },
    { state: "kept", host: "a" },
    { state: "made", host: "b" },
  ]);
  expect(site.ledger.claims.size).toBe(1);
});

test("only a pipeline that ignores preselection chooses among all pools", () => {
  const hostsWith = (pipeline) =>
    aStorageSite("cinder", [aPool("a")], { pipeline }).ask(aVolumeCall([])).hosts;
  expect([hostsWith({}), hostsWith({ ignorePreselection: true })]).toEqual([[], ["a"]]);
});
