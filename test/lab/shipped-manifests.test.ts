import { readFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { cleanUp, eventually, onCleanUp, run, startBerth } from "../support/berth.ts";
import { samplesIn, valuesOf } from "../support/metrics.ts";
import { OpenStackDouble } from "../support/openstack-double.ts";
import { addServices, aKeystoneSecret } from "../support/openstack-services.ts";
import { publicData } from "../support/public-data.ts";
import { aShareCall } from "../support/storage.ts";
import { cortexObjects, manifestsIn } from "./support/cortex.ts";
import { startOpenStack } from "./support/openstack.ts";
import { password } from "./support/openstack-setup.ts";
import { prometheusPrograms, startPrometheus } from "./support/prometheus.ts";
import { startSite } from "./support/site.ts";

const api = "/apis/cortex.cloud/v1alpha1";
const [busyPool, idlePool] = ["manila@netapp#aggr1", "manila@netapp#aggr2"];

let cloud;
let site;
let secrets;

beforeAll(async () => {
  [cloud, site] = await Promise.all([startOpenStack({ hostCount: 2 }), startSite()]);
  const small = await cloud.flavor({ name: "small" });
  await cloud.remove((await cloud.boot(small)).id);
  const server = await cloud.liveMigrate((await cloud.boot(small)).id);
  const [double, prometheus] = await Promise.all([
    startServices(server),
    startPrometheus(historyOf(server)),
  ]);
  secrets = ["nova", "cinder", "manila"].flatMap((domain) => {
    const name = `cortex-${domain}-openstack-keystone`;
    return [
      prometheus.secret(`cortex-${domain}-prometheus`),
      domain === "nova"
        ? aKeystoneSecret(cloud.urls.identity, { name, password })
        : aKeystoneSecret(double.cloud.authUrl, { name }),
    ];
  });
}, 900_000);
afterAll(cleanUp);

/** Cinder and Manila behind a Keystone of their own, and Limes in the real one's catalog. */
async function startServices(server) {
  const double = await OpenStackDouble.start();
  onCleanUp(() => double.stop());
  const held = addServices(double);
  const [sample] = JSON.parse(
    readFileSync(publicData("storage/manila-pools-list-detailed-response.json")),
  ).pools;
  held.sharePools = [busyPool, idlePool].map((name) => ({
    ...sample,
    name,
    pool: name.split("#")[1],
  }));
  held.volumePools = [{ name: "cinder@netapp#10.0.0.1:/vol1", capabilities: {} }];
  held.commitments[server.tenant_id] = [
    { ...held.commitments["project-a"][0], status: "confirmed" },
  ];
  double.intercept = ({ url }) =>
    url.pathname.startsWith("/resources/")
      ? double.services.resources(url.pathname.slice(10))
      : undefined;
  const { service } = await cloud.keystone("POST", "/services", { service: { type: "resources" } });
  const endpoint = { service_id: service.id, interface: "public", url: `${double.url}/resources` };
  await cloud.keystone("POST", "/endpoints", { endpoint });
  return double;
}

/** Two days of every metric that the manifests query. */
function historyOf(server) {
  const vm = { instance_uuid: server.id, project: server.tenant_id, hostsystem: "esx1" };
  const domain = server["OS-EXT-SRV-ATTR:instance_name"];
  const delay = (ageSeconds) => (1e6 - ageSeconds) * 3e8;
  return [
    ["vrops_virtualmachine_cpu_demand_ratio", vm, 40],
    ["vrops_hostsystem_cpu_contention_percentage", { hostsystem: "esx1" }, 12],
    ["kvm_domain_libvirt_vcpu_delay_nanoseconds", { domain }, delay],
    ["kvm_domain_libvirt_vcpu_delay_nanoseconds_total", { domain }, delay],
    ["netapp_volume_aggr_labels", { volume: "vol1", aggr: "aggr1" }, 1],
    ["netapp_aggr_labels", { aggr: "aggr1", node: "filer1" }, 1],
    ["netapp_aggr_labels", { aggr: "aggr2", node: "filer2" }, 1],
    ["netapp_node_cpu_busy", { node: "filer1" }, 80],
    ["netapp_node_cpu_busy", { node: "filer2" }, 2],
  ].map(([metric, labels, value]) => ({ metric, labels, value, seconds: 172_800 }));
}

const stores = {
  async embedded(folder) {
    const berth = await startBerth({ args: ["--cloud", cloud.name], env: cloud.env });
    const applied = await berth.cli(["apply", ...manifestsIn(folder).flatMap((it) => ["-f", it])]);
    expect(applied.code, applied.stderr).toBe(0);
    return { berth, addSecrets: () => berth.apply(...secrets), stop: () => berth.stop() };
  },

  /** Under the chart, so with no more rights than it grants. */
  async kubernetes(folder) {
    const release = await site.install({
      controllers: { datasources: true, kpis: true, pods: true, machines: true },
      datasources: { secrets: secrets.map(({ metadata }) => metadata) },
    });
    const applied = await site.kubectl(["apply", "--validate=strict", "-f", publicData(folder)]);
    expect(applied.code, applied.stderr).toBe(0);
    async function stop() {
      await site.reset("Datasource", "Knowledge", "KPI", "Pipeline");
      await site.kubectl(["delete", "secrets", "--all"]);
    }
    return { berth: await release.startPod(), addSecrets: () => site.create(...secrets), stop };
  },
};

async function storedIn(berth) {
  const lists = ["datasources", "knowledges", "kpis", "pipelines"].map((it) =>
    berth.get(`${api}/${it}`),
  );
  return (await Promise.all(lists)).flatMap(({ items }) => items);
}

const idOf = ({ kind, metadata }) => `${kind}/${metadata.name}`;
const specsOf = (objects) => Object.fromEntries(objects.map((it) => [idOf(it), it.spec]));

/** For each object that is not all that it could be, what it says. */
async function complaintsIn(berth) {
  const complaints = (await storedIn(berth)).flatMap((it) => {
    const conditions = it.status?.conditions ?? [{ message: "" }];
    const said = conditions.filter(({ status }) => status !== "True").map(({ message }) => message);
    return said.length > 0 ? [[idOf(it), said.join("; ")]] : [];
  });
  return Object.fromEntries(complaints);
}

const lacks = {
  Datasource: /the Secret default\/cortex-\S+ does not exist/,
  Knowledge: /it lacks the (rows of a Datasource|features of a Knowledge) \S+/,
  KPI: /the (Datasource|Knowledge) \S+ is not ready/,
  Pipeline: /is left out: the Knowledge \S+ is not ready|without a cluster/,
};

describe.each([
  ["cortex/manifests", 83],
  ["cortex/manifests/2026-02", 73],
])("%s", (folder, count) => {
  test.each(Object.keys(stores))(
    "in the %s store, each object names what it lacks, and then gets ready",
    async (store) => {
      const { berth, addSecrets, stop } = await stores[store](folder);
      onTestFinished(stop, 120_000);
      const objects = cortexObjects(folder).map(({ object }) => object);
      expect(objects).toHaveLength(count);
      expect(specsOf(await storedIn(berth))).toEqual(specsOf(objects));

      await eventually(async () => {
        const complaints = await complaintsIn(berth);
        for (const [id, message] of Object.entries(complaints))
          expect(message, id).toMatch(lacks[id.split("/")[0]]);
        const needy = objects.filter((it) => it.kind === "Datasource" || it.spec.dependencies);
        return needy.every((it) => idOf(it) in complaints);
      });

      await addSecrets();
      const lasting = store === "embedded" ? ["machines", "pods"] : [];
      const wanted = lasting.map((it) => [
        `Pipeline/${it}-scheduler`,
        expect.stringContaining("without a cluster"),
      ]);
      await eventually(
        async () => expect(await complaintsIn(berth)).toEqual(Object.fromEntries(wanted)) ?? true,
        120_000,
      );

      const call = aShareCall([busyPool, idlePool]);
      expect((await berth.call("POST", "/scheduler/manila/external", call)).body.hosts).toEqual([
        idlePool,
        busyPool,
      ]);
      const text = await berth.get("/metrics");
      const samples = samplesIn(text);
      const sumOf = (name) => valuesOf(samples, `berth_${name}`)[""];
      const sums = [
        "vmware_host_cpu_contention_avg_sum",
        "vmware_project_noisiness_sum",
        "netapp_storage_pool_cpu_usage_max_sum",
        "vm_commitments_memory_sum",
      ];
      expect(sums.map(sumOf)).toEqual([12, 40, 82, 2 ** 32]);
      expect(valuesOf(samples, "berth_vm_time_until_migration_count", "flavor_name")).toEqual({
        all: 1,
        small: 1,
      });
      const { promtool } = await prometheusPrograms();
      expect(await run(promtool, ["check", "metrics"], { input: text })).toEqual({
        code: 0,
        stdout: "",
        stderr: "",
      });
    },
    300_000,
  );
});
