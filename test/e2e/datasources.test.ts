import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually, onCleanUp, startBerth, temporaryFolder } from "../support/berth.ts";
import { applicationCredential, OpenStackDouble } from "../support/openstack-double.ts";
import { fault } from "../support/openstack-routes.ts";
import {
  aDatasource,
  addServices,
  aKeystoneSecret,
  rowsOf,
  statusWhen,
} from "../support/openstack-services.ts";
import { selfSignedCertificate } from "./certificate.ts";

let double;
let berth;
beforeAll(async () => {
  double = await OpenStackDouble.start();
  onCleanUp(() => double.stop());
  addServices(double);
  double.pageSize = 2;
  const { state } = double;
  state.populate({ hosts: 3, servers: 6 });
  const [first, second] = state.servers.values();
  state.deleteServer(first);
  state.addMigration(second);
  state.addAggregate("empty", []);
  state.addGroup("affinity", [second.id]);
  state.flavors.push({ id: "1", name: "small", vcpus: 2, ram: 4096, disk: 20 });
  berth = await startBerth();
  await berth.apply(aKeystoneSecret(double.cloud.authUrl));
});
afterEach(() => {
  double.intercept = () => undefined;
});
afterAll(cleanUp);

const remove = (name) => berth.call("DELETE", `/apis/cortex.cloud/v1alpha1/datasources/${name}`);
const answer = (ending, reply) => {
  double.intercept = (call) => (call.url.pathname.endsWith(ending) ? reply(call) : undefined);
};

const inventory = { resource_class: "VCPU", total: 32, allocation_ratio: 4, used: 2 };
const thin = { free_capacity_gb: "infinite", max_over_subscription_ratio: 20 };

test.each([
  ["nova", "servers", 5, { flavor: { original_name: "small" }, status: "ACTIVE" }],
  ["nova", "deletedServers", 1, { status: "DELETED" }],
  ["nova", "hypervisors", 3, { service: { host: "node0000" } }],
  ["nova", "flavors", 1, { name: "small", extra_specs: {} }],
  ["nova", "migrations", 1, { migration_type: "live-migration" }],
  ["nova", "aggregates", 4, { availability_zone: "az-a", compute_host: "node0000" }],
  ["nova", "serverGroups", 1, { policy: "affinity" }],
  ["placement", "resourceProviders", 3, { name: "node0000" }],
  ["placement", "resourceProviderTraits", 3, { name: "COMPUTE_NODE" }],
  ["placement", "resourceProviderInventoryUsages", 9, inventory],
  ["identity", "domains", 1, { name: "Default" }],
  ["identity", "projects", 2, { domain_id: "default" }],
  ["limes", "projectCommitments", 1, { project_id: "project-a", amount: 4096 }],
  ["cinder", "storagePools", 1, { capabilities: thin }],
  ["manila", "storagePools", 1, { capabilities: { total_capacity_gb: "unknown" } }],
])("syncs %s's %s, all with one login", async (service, type, count, first) => {
  const name = `${service}-${type}`.toLowerCase();
  await berth.apply(aDatasource(name, service, type));
  const status = await statusWhen(berth, name);
  expect(status.numberOfObjects).toBe(count);
  expect(Date.parse(status.nextSyncTime) - Date.parse(status.lastSynced)).toBeCloseTo(600_000, -4);
  expect((await rowsOf(berth, name))[0]).toMatchObject(first);
  expect(double.logins).toBe(1);
});

test("a failure on a later page keeps the last good rows, and says so until it is over", async () => {
  await berth.apply(aDatasource("failing", "nova", "servers", { syncInterval: "1s" }));
  await statusWhen(berth, "failing");
  answer("/servers/detail", ({ url }) =>
    url.searchParams.has("marker") ? fault(400, "No marker.") : undefined,
  );
  const { ready } = await statusWhen(berth, "failing", "OpenStackDatasourceSyncFailed");
  expect(ready.status).toBe("False");
  expect(ready.message).toMatch(/answered 400: No marker.; keeping 5 rows from /);
  const { stdout } = await berth.cli(["rows", "failing", "--limit", "1", "--columns", "name"]);
  expect(stdout).toMatch(/^name\nserver-\d+\n\n1 of 5 rows, synced .*\nThe last sync failed: /);

  const { body } = await berth.call("GET", "/metrics");
  const series = (name) =>
    Number(
      new RegExp(`${name}{datasource="openstack_servers_v4",name="failing"} (.*)`).exec(body)[1],
    );
  expect(series("berth_sync_objects")).toBe(5);
  const tries = series("berth_sync_request_duration_seconds_count");
  expect(series("berth_sync_request_processed_total")).toBeLessThan(tries);

  double.intercept = () => undefined;
  await statusWhen(berth, "failing");
  await remove("failing");
  await eventually(async () => !(await berth.get("/metrics")).match(/sync_objects.*failing/));
});

const hollow = { id: "a", status: "UNKNOWN", tenant_id: "p", created: "2030-01-01T00:00:00Z" };

test.each([
  ["nova", "servers", "/servers/detail", { servers: [hollow] }, "a cell is down"],
  ["identity", "projects", "/projects", { projects: [], truncated: true }, "list_limit"],
])("a partial list of %s's %s replaces nothing", async (service, type, path, body, why) => {
  await berth.apply(aDatasource("partial", service, type));
  const { numberOfObjects } = await statusWhen(berth, "partial");
  answer(path, () => ({ body }));
  // An edit brings the sync forward, and this one leaves the rows valid.
  await berth.apply(aDatasource("partial", service, type, { syncInterval: "1h" }));
  const { ready } = await statusWhen(berth, "partial", "OpenStackDatasourceSyncIncomplete");
  expect(ready.message).toContain(why);
  expect(await rowsOf(berth, "partial")).toHaveLength(numberOfObjects);
  await remove("partial");
});

test("a provider that goes during a sync is left out", async () => {
  const [gone] = double.state.providers.keys();
  answer(`${gone}/usages`, () => fault(404, "It is gone."));
  await berth.apply(aDatasource("racing", "placement", "resourceProviderInventoryUsages"));
  expect((await statusWhen(berth, "racing")).numberOfObjects).toBe(6);
});

test("a new type starts with no rows, and a call that hangs holds up no other", async () => {
  await berth.apply(aDatasource("edited", "nova", "hypervisors"));
  await statusWhen(berth, "edited");
  answer("/os-migrations", () => new Promise(() => {}));
  await berth.apply(aDatasource("edited", "nova", "migrations"));
  expect((await statusWhen(berth, "edited", "Syncing")).numberOfObjects).toBe(0);
  expect(await berth.cli(["rows", "edited"])).toMatchObject({ code: 1, stdout: "" });
  await berth.apply(aDatasource("other", "nova", "hypervisors"));
  await statusWhen(berth, "other");
  await remove("edited");
});

test("names what is wrong with a Secret, never shows it, and picks up its repair", async () => {
  const secret = (keys) => aKeystoneSecret(double.cloud.authUrl, { name: "own", ...keys });
  const failsWith = (text) =>
    eventually(async () => {
      const { ready } = await statusWhen(berth, "login", "KeystoneAuthenticationFailed");
      expect(ready.message).toContain(text);
      return ready;
    });
  const more = { secretRef: { name: "own" }, syncInterval: "1s" };
  await berth.apply(aDatasource("login", "nova", "flavors", more));
  await failsWith("the Secret default/own does not exist");
  await berth.apply(secret({ username: "" }));
  await failsWith("has no key username");
  await berth.apply(secret({ password: "not-the-password" }));
  const refusal = await failsWith("answered 401");
  expect(JSON.stringify([refusal, berth.lines])).not.toContain("not-the-password");
  const { id, secret: applicationCredentialSecret } = applicationCredential;
  await berth.apply(secret({ applicationCredentialID: id, applicationCredentialSecret }));
  await statusWhen(berth, "login");
  await remove("login");
});

test("trusts the Secret's CA, and shows the certificate of ssoSecretRef", async () => {
  const [own, client] = [selfSignedCertificate(), selfSignedCertificate()];
  const guarded = await OpenStackDouble.start({
    tls: { ...own, ca: client.cert, requestCert: true },
  });
  onCleanUp(() => guarded.stop());
  const secret = aKeystoneSecret(guarded.cloud.authUrl, { name: "guarded", cacert: own.cert });
  const datasource = aDatasource("guarded", "nova", "flavors", { secretRef: { name: "guarded" } });
  await berth.apply(
    secret,
    { ...secret, metadata: { name: "sso" }, stringData: client },
    datasource,
  );
  await statusWhen(berth, "guarded", "OpenStackDatasourceSyncFailed");
  await berth.apply({ ...datasource, spec: { ...datasource.spec, ssoSecretRef: { name: "sso" } } });
  await statusWhen(berth, "guarded");
});

const flavors = (more) => aDatasource("odd", "nova", "flavors", more);
const withSpec = (spec) => ({ ...flavors(), spec: { ...flavors().spec, ...spec } });

test.each([
  [withSpec({ type: "promethius" }), "UnsupportedDatasourceType", 'mean "prometheus"'],
  [flavors({ nova: { type: "flavours" } }), "UnsupportedOpenStackDatasourceType", 'mean "flavors"'],
  [flavors({ syncInterval: "10" }), "InvalidDatasourceSpec", "such as 600s"],
  [flavors({ secretRef: undefined }), "KeystoneAuthenticationFailed", "without --cloud"],
  [withSpec({ ssoSecretRef: { name: "keystone" } }), "SSOAuthenticationFailed", "no key cert"],
])("says why it cannot sync one: %#", async (datasource, reason, why) => {
  await berth.apply(datasource);
  expect((await statusWhen(berth, "odd", reason)).ready.message).toContain(why);
});

test("uses the login of --cloud, and fetches again after a restart", async () => {
  const start = {
    args: ["--cloud", "double", "--disable", "inventory"],
    env: double.configure(temporaryFolder()),
    data: temporaryFolder(),
  };
  const first = await startBerth(start);
  await first.apply(aDatasource("groups", "nova", "serverGroups", { secretRef: undefined }));
  await statusWhen(first, "groups");
  expect(await first.stop()).toBe(0);

  answer("/os-server-groups", () => fault(403, "Not now."));
  const second = await startBerth(start);
  const failed = await statusWhen(second, "groups", "OpenStackDatasourceSyncFailed");
  expect(failed.numberOfObjects).toBe(0);
  double.intercept = () => undefined;
  await statusWhen(second, "groups");
  expect(await rowsOf(second, "groups")).toHaveLength(1);
});
