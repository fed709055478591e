import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { cleanUp, eventually, onCleanUp, startBerth, temporaryFolder } from "../support/berth.ts";
import { OpenStackDouble } from "../support/openstack-double.ts";
import { fault } from "../support/openstack-routes.ts";
import { aDatasource, addServices, aKeystoneSecret } from "../support/openstack-services.ts";
import { aPool, aShareCall, aVolumeCall } from "../support/storage.ts";

const api = "/apis/cortex.cloud/v1alpha1";
const favouringA = { a: 1, b: 0.5, c: 0 };

let double;
let held;
beforeAll(async () => {
  double = await OpenStackDouble.start();
  onCleanUp(() => double.stop());
  held = addServices(double);
});
beforeEach(() => {
  held.volumePools = ["a", "b", "c"].map((name) => aPool(name));
  held.sharePools = held.volumePools;
  double.intercept = () => undefined;
});
afterAll(cleanUp);

const ask = (berth, service, body) => berth.call("POST", `/scheduler/${service}/external`, body);
const domainOf = async (berth, service) =>
  (await berth.get("/v1/status")).domains.find(({ name }) => name === service);
const hasPools = (berth, service) =>
  eventually(async () => (await domainOf(berth, service)).hosts.live === 3);

function startOnCloud(args, data = temporaryFolder()) {
  const env = double.configure(temporaryFolder());
  return startBerth({
    args: ["--cloud", "double", "--pool-poll-seconds", "0.1", ...args],
    env,
    data,
  });
}

test("without pool data it is ready and passes pools through; a Datasource brings claims", async () => {
  const berth = await startBerth({ args: ["--history"] });
  const blind = await ask(berth, "manila", aShareCall({ b: 0, a: 1 }, { size: 5000 }));
  expect(blind.body).toEqual({ hosts: ["a", "b"] });
  expect((await berth.cli(["explain", blind.headers.get("berth-decision-id")])).stdout).toContain(
    "each is a pool that Berth has no figures for",
  );
  const invalid = await ask(berth, "manila", aShareCall(["a"], { size: -1 }));
  expect([invalid.status, invalid.body.details.causes[0].field]).toEqual([
    400,
    "spec.share_properties.size",
  ]);

  await berth.apply(
    aKeystoneSecret(double.cloud.authUrl),
    aDatasource("pools", "manila", "storagePools"),
  );
  await hasPools(berth, "manila");
  const burst = await Promise.all(
    Array.from({ length: 12 }, () => ask(berth, "manila", aShareCall(favouringA, { size: 30 }))),
  );
  expect(
    burst
      .map(({ body }) => body.hosts[0] ?? "-")
      .sort()
      .join(""),
  ).toBe("---aaabbbccc");

  const status = await berth.cli(["status"]);
  expect(status.code).toBe(0);
  expect(status.stdout).toMatch(/Manila pools +3 .*in step/);
  expect(status.stdout).toContain("/scheduler/manila/external: a dry run found 3 hosts");
  const { items: trials } = await berth.get("/v1/decisions?limit=3");
  expect(trials.map(({ mode }) => mode)).toEqual(["preview", "preview", "preview"]);

  await ask(berth, "manila", aShareCall(favouringA, { id: "unwanted" }));
  expect((await berth.cli(["release", "unwanted"])).stdout).toContain("unwanted on a");
  expect((await domainOf(berth, "manila")).claims).toBe(9);

  await ask(berth, "manila", aShareCall(favouringA, { id: "my-share" }));
  await ask(berth, "cinder", aVolumeCall(["a"], { id: "x", spec: { volume_id: null } }));
  const history = await eventually(() => berth.get(`${api}/histories/manila-my-share`));
  expect(history.spec).toEqual({ schedulingDomain: "manila", resourceID: "my-share" });
  await eventually(() => berth.get(`${api}/histories/cinder-req-x`));

  await berth.apply({
    ...{ apiVersion: "cortex.cloud/v1alpha1", kind: "Decision", metadata: { name: "asked" } },
    spec: {
      schedulingDomain: "manila",
      resourceID: "s",
      pipelineRef: {},
      manilaRaw: aShareCall(favouringA),
    },
  });
  const result = await eventually(
    async () => (await berth.get(`${api}/decisions/asked`)).status?.result,
  );
  expect(result.orderedHosts).toEqual(["b", "c"]);
});

test("with --cloud, claims outlive a restart, end with a later listing, and stale pools give 503", async () => {
  const first = await startOnCloud([]);
  await hasPools(first, "cinder");
  await ask(first, "cinder", aVolumeCall(["a"], { size: 80 }));
  await first.stop("SIGKILL");

  const second = await startOnCloud([], first.data);
  await hasPools(second, "cinder");
  expect((await ask(second, "cinder", aVolumeCall(favouringA, { size: 30 }))).body.hosts).toEqual([
    "b",
    "c",
  ]);
  await second.stop();

  const third = await startOnCloud(
    ["--pool-grace-seconds", "0", "--pool-stale-seconds", "1"],
    first.data,
  );
  await eventually(async () => (await domainOf(third, "cinder")).claims === 0);
  double.intercept = ({ url }) =>
    url.pathname.endsWith("get_pools") ? fault(403, "No.") : undefined;
  await eventually(async () => (await domainOf(third, "cinder")).hosts.stale === 3);
  expect((await ask(third, "cinder", aVolumeCall(favouringA))).status).toBe(503);
  expect((await third.call("GET", "/readyz")).status).toBe(200);
  const { data } = await third.get("/v1/status");
  expect(data.find(({ kind }) => kind === "Cinder pools").problem).toContain("403");
  await third.stop();
});

test("in shadow mode the caller's order stands, for a caller that has no token", async () => {
  const token = "a-token-that-is-long-enough";
  const env = { ...double.configure(temporaryFolder()), BERTH_TOKEN: token };
  const args = ["--cloud", "double", "--shadow", "--scheduler-allow", "127.0.0.0/8"];
  const berth = await startBerth({ args, env });
  const get = async (path) =>
    (await berth.call("GET", path, undefined, { authorization: `Bearer ${token}` })).body;
  await hasPools({ get }, "cinder");
  const { body, headers } = await ask(berth, "cinder", aVolumeCall(favouringA, { size: 500 }));
  expect([body.hosts, headers.get("berth-shadow")]).toEqual([["a", "b", "c"], "true"]);
  expect(await get("/v1/shadow-report")).toMatchObject({
    vetoed: 1,
    vetoes: [{ domain: "cinder", shadow: { choice: "a", findings: [{ code: "too-small" }] } }],
  });
});
