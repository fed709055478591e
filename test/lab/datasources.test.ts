import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { cleanUp, eventually, onCleanUp, startBerth } from "../support/berth.ts";
import { aKnowledge, whenReason } from "../support/knowledge.ts";
import { OpenStackDouble } from "../support/openstack-double.ts";
import {
  aDatasource,
  addServices,
  aKeystoneSecret,
  rowsOf,
  statusWhen,
} from "../support/openstack-services.ts";
import { publicData } from "../support/public-data.ts";
import { startOpenStack } from "./support/openstack.ts";
import { password } from "./support/openstack-setup.ts";
import { startSite } from "./support/site.ts";

afterEach(cleanUp);

function shipped(folder) {
  const files = readdirSync(publicData(folder)).filter((file) => file.endsWith(".yaml"));
  return files
    .flatMap((file) => parseAllDocuments(readFileSync(join(publicData(folder), file), "utf8")))
    .map((document) => document.toJS())
    .filter((object) => object?.kind === "Datasource");
}

test.each(["cortex/manifests", "cortex/manifests/2026-02"])(
  "the Datasources of %s are kept unchanged, and sync or say why not",
  async (folder) => {
    const double = await OpenStackDouble.start();
    onCleanUp(() => double.stop());
    const poolsOf = (service) =>
      JSON.parse(readFileSync(publicData(`storage/${service}-pools-list-detailed-response.json`)))
        .pools;
    const samples = { volumePools: poolsOf("cinder"), sharePools: poolsOf("manila") };
    Object.assign(addServices(double), samples);
    const berth = await startBerth();
    const datasources = shipped(folder);
    const secrets = new Set(datasources.flatMap((it) => it.spec.openstack?.secretRef.name ?? []));
    await berth.apply(
      ...[...secrets].map((name) => aKeystoneSecret(double.cloud.authUrl, { name })),
      ...datasources,
    );
    expect(datasources).toHaveLength(23);
    for (const { metadata, spec } of datasources) {
      const reason = spec.type === "prometheus" ? "MissingPrometheusURL" : undefined;
      await statusWhen(berth, metadata.name, reason);
      const stored = await berth.get(`/apis/cortex.cloud/v1alpha1/datasources/${metadata.name}`);
      expect(stored.spec).toEqual(spec);
    }
    expect(await rowsOf(berth, "cinder-storage-pools")).toHaveLength(2);
    expect(await rowsOf(berth, "manila-storage-pools")).toHaveLength(1);
  },
);

test("with the chart, it reads only the Secrets that are named, and a new leader syncs again", async () => {
  const double = await OpenStackDouble.start();
  onCleanUp(() => double.stop());
  double.state.populate({ hosts: 2, servers: 0 });
  const site = await startSite();
  const secrets = [{ name: "keystone", namespace: "default" }, { name: "of-its-own" }];
  const release = await site.install({
    controllers: { datasources: true },
    datasources: { secrets },
    leaseSeconds: 2,
  });
  const other = { secretRef: { name: "other", namespace: "default" } };
  await site.create(
    ...["keystone", "other"].map((name) => aKeystoneSecret(double.cloud.authUrl, { name })),
    aDatasource("allowed", "nova", "hypervisors"),
    aDatasource("denied", "nova", "hypervisors", other),
    aDatasource("traits", "placement", "resourceProviderTraits"),
    aKnowledge("capabilities", "host_capabilities_extractor", {
      datasources: ["allowed", "traits"],
    }),
    ...shipped("cortex/manifests"),
  );
  const first = await release.startPod();
  await statusWhen(first, "allowed");
  const { ready } = await statusWhen(first, "denied", "KeystoneAuthenticationFailed");
  expect(ready.message).toContain("may not read the Secret default/other");
  await first.stop();
  double.state.addHost("new");
  const second = await release.startPod();
  await eventually(async () => (await statusWhen(second, "allowed")).numberOfObjects === 3);
  await eventually(async () => {
    const { raw } = await whenReason(second, "knowledges/capabilities", "KnowledgeExtracted");
    return raw.features.length === 3;
  });
}, 900_000);

test("syncs a real cloud, and explains a server that its Placement refused", async () => {
  const cloud = await startOpenStack({ hostCount: 2, maxLimit: 2 });
  const zone = { name: "west", availability_zone: "west" };
  const { aggregate } = await cloud.nova("POST", "/os-aggregates", { aggregate: zone });
  await cloud.nova("POST", `/os-aggregates/${aggregate.id}/action`, {
    add_host: { host: "node001" },
  });
  const server_group = { name: "apart", policy: "anti-affinity" };
  const group = (await cloud.nova("POST", "/os-server-groups", { server_group })).server_group.id;
  const small = await cloud.flavor({ "os-flavor-access:is_public": false });
  const vast = await cloud.flavor({ ram: 2 ** 20, extraSpecs: { "hw:numa_nodes": "2" } });
  await cloud.liveMigrate((await cloud.boot(small)).id);
  await cloud.remove((await cloud.boot(small)).id);
  const name = "db (a|b) [é]";
  const failed = await cloud.boot(vast, { name, availability_zone: "west", hints: { group } });
  expect(failed.status).toBe("ERROR");

  const berth = await startBerth({ args: ["--cloud", cloud.name], env: cloud.env });
  await berth.apply(aKeystoneSecret(cloud.urls.identity, { password }));
  const wanted = [
    ["nova", "servers", { name, fault: { code: 500 } }, 2],
    ["nova", "deletedServers", { status: "DELETED", flavor: { original_name: small } }, 1],
    ["nova", "hypervisors", { service: { host: "node001" }, state: "up" }, 2],
    ["nova", "flavors", { name: vast, extra_specs: { "hw:numa_nodes": "2" } }, 2],
    ["nova", "migrations", { migration_type: "live-migration" }, 1],
    ["nova", "aggregates", { ...zone, compute_host: "node001" }, 1],
    ["nova", "serverGroups", server_group, 1],
    ["placement", "resourceProviders", { name: "node001" }, 2],
    ["placement", "resourceProviderTraits", { name: "COMPUTE_NODE" }],
    ["placement", "resourceProviderInventoryUsages", { resource_class: "VCPU", used: 2 }, 8],
    ["identity", "domains", { id: "default", enabled: true }, 1],
    ["identity", "projects", { name: "admin", domain_id: "default" }],
  ];
  for (const [service, type, row, count] of wanted) {
    await berth.apply(aDatasource(type.toLowerCase(), service, type));
    const { numberOfObjects } = await statusWhen(berth, type.toLowerCase());
    if (count) expect(numberOfObjects, type).toBe(count);
    expect(await rowsOf(berth, type.toLowerCase())).toContainEqual(containing(row));
  }

  const rebuilt = await berth.explain(name);
  expect(rebuilt).toMatchObject({
    workloadId: failed.id,
    outcome: "refused",
    workload: { zone: "west", project: failed.tenant_id, group: { id: group }, cells: [{}, {}] },
    reconstruction: { server: { fault: expect.stringContaining("No valid host") } },
  });
  const { stdout } = await berth.cli(["explain", failed.id]);
  expect(stdout).toMatch(/^Reconstruction.*No valid host.*Would refuse/s);
  expect(stdout).toMatch(/node001 +never +.*memory/);
  expect(stdout).toContain("not west");
  expect((await berth.get("/v1/decisions")).items).toEqual([]);
}, 900_000);

function containing(value) {
  if (typeof value !== "object") return value;
  const entries = Object.entries(value).map(([key, inner]) => [key, containing(inner)]);
  return expect.objectContaining(Object.fromEntries(entries));
}
