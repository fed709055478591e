import { readFileSync } from "node:fs";
import { collectionPath } from "../../src/core/resources/kind.ts";
import {
  machineClassKind,
  machineKind,
  machinePoolKind,
} from "../../src/core/resources/machine.ts";
import { createAll } from "../lab/support/objects.ts";
import { eventually, startBerth, temporaryFolder } from "../support/berth.ts";
import { aMachine, aMachineClass, aMachinePool } from "../support/machines.ts";
import {
  aHostWith,
  aMaintenance,
  aMaintenanceConfig,
  withMaintenance,
} from "../support/maintenance.ts";
import { aNovaRequest } from "../support/nova.ts";
import { OpenStackDouble } from "../support/openstack-double.ts";
import { aDatasource, addServices, aKeystoneSecret } from "../support/openstack-services.ts";
import { aNode, aPod } from "../support/pods.ts";
import { publicData } from "../support/public-data.ts";
import { aDecision, aPipeline, aReservation } from "../support/resources.ts";
import { aPool, aShareCall, aVolumeCall } from "../support/storage.ts";

const cortex = "cortex.cloud/v1alpha1";
const liqo = "offloading.liqo.io/v1beta1";
const object = (apiVersion, kind, name, spec, namespace?) => ({
  ...{ apiVersion, kind, spec },
  metadata: { name, namespace },
});

const otherKinds = [
  aPipeline("tight", {
    filters: [{ name: "filter_correct_az" }],
    weighers: [{ name: "best_fit" }],
  }),
  aMaintenanceConfig({ maxParallelOperations: 2 }),
  aDecision("asked", ["node-1", "node-2"]),
  object(cortex, "CommittedResource", "shop-memory", {
    ...{ projectID: "shop", availabilityZone: "az-a", flavorGroupName: "general" },
    ...{ resourceType: "memory", amount: "64Gi", state: "confirmed" },
  }),
  object(cortex, "ProjectQuota", "shop", {
    ...{ projectID: "shop", availabilityZone: "az-a", quota: { cores: 100 } },
  }),
  object(cortex, "Knowledge", "zones", {
    schedulingDomain: "nova",
    extractor: { name: "host_az_extractor" },
  }),
  object(cortex, "KPI", "faults", { impl: "vm_faults_kpi" }),
  object("scheduling.berth/v1alpha1", "ShadowExemption", "pilots", { projects: ["shop"] }),
  object(
    liqo,
    "VirtualNode",
    "far",
    {
      clusterID: "far",
      kubeconfigSecretRef: { name: "far" },
      resourceQuota: { hard: { cpu: "8", memory: "16Gi", pods: "10" } },
    },
    "default",
  ),
  object(liqo, "VkOptionsTemplate", "usual", { replicas: 2 }, "default"),
  object(liqo, "NamespaceOffloading", "offloading", { podOffloadingStrategy: "Remote" }, "default"),
];

export async function prepareCluster(cluster) {
  await cluster.installCrds("deploy/chart/definitions/berth.yaml");
  for (const plural of ["machinepools", "machineclasses", "machines"]) {
    const crd = readFileSync(publicData(`cortex/crds/compute.ironcore.dev_${plural}.yaml`), "utf8");
    const isNamespaced = plural === "machines";
    await cluster.installCrds(
      "-",
      isNamespaced ? crd.replace("scope: Cluster", "scope: Namespaced") : crd,
    );
  }
  await createAll(cluster, [aNode("worker", { allocatable: { cpu: "8" } })]);
  await cluster.store.create(machineClassKind, aMachineClass("small"));
  await cluster.store.create(machinePoolKind, aMachinePool("pool"));
}

/** Leaves decisions about pods and machines in the journal. */
export async function bindInCluster(cluster, { data, args }, name: string) {
  const server = await startBerth({ data, args: [...args, "--kubeconfig", cluster.kubeconfig] });
  const pods = [
    aPod(name, { labels: { app: "web" }, requests: { cpu: "1" } }),
    aPod(`${name}-giant`, { requests: { cpu: "100" } }),
  ];
  await createAll(cluster, pods);
  const path = collectionPath(machineKind, "default");
  await cluster.client.json({ method: "POST", path, body: aMachine(`${name}-machine`) });
  for (const id of [name, `${name}-giant`, `${name}-machine`]) {
    await eventually(() => server.explain(`default/${id}`));
  }
  await server.stop();
}

/** Leaves every kind in the embedded store, and every kind of hold in the journal. */
export async function workEmbedded({ data, args }) {
  const cloud = await OpenStackDouble.start();
  const pools = [aPool("pool-a"), aPool("pool-b")];
  Object.assign(addServices(cloud), { volumePools: pools, sharePools: pools });
  const env = cloud.configure(temporaryFolder());
  const server = withMaintenance(await startBerth({ data, env, args: [...args, "--history"] }));
  await server.cli(["apply", "-f", "examples"]);
  await server.apply(
    ...otherKinds,
    aHostWith("old", { leaving: 6 }, { zone: "az-c" }),
    aHostWith("new", {}, { zone: "az-c" }),
    aHostWith("home", {}, { zone: "az-d" }),
    aReservation("seat", { host: "home", project: "resident", cpu: 2, memory: "2Gi" }),
    aHostWith("made-room", {}, { zone: "az-g" }),
    aKeystoneSecret(cloud.cloud.authUrl),
    aDatasource("volume-pools", "cinder", "storagePools"),
    aDatasource("share-pools", "manila", "storagePools"),
  );
  await eventually(async () => {
    const { stdout } = await server.cli(["get", "reservations"]);
    return /research-memory .* True.*shop-1 .* True/s.test(stdout);
  });

  const small = { cpu: 2, memory: "2Gi" };
  const group = { id: "web", policy: "anti-affinity" };
  await server.place({ id: "settled", resources: small, zone: "az-d", group, project: "resident" });
  await server.apply(aHostWith("home", { settled: 2 }, { zone: "az-d" }));
  await server.place({ id: "celled", resources: small, cells: 2, pipeline: "tight", zone: "az-a" });
  await server.place({ id: "in-slot", resources: small, project: "shop" });
  await server.place({ id: "in-zone", resources: small, project: "research", zone: "az-a" });
  await server.place({ id: "giant", resources: { cpu: 500, memory: "4Ti" } });
  await server.place({ id: "dry ünïcode", resources: small, dryRun: true });
  await server.nova(aNovaRequest(["node-1", "node-2", "unknown"], { id: "from-nova" }));
  await moveBeforeReport(server);
  await moveOutOfSlot(server);

  await eventually(async () => {
    const { domains } = await server.get("/v1/status");
    return domains.filter(({ hosts }) => hosts.live === pools.length).length === 2;
  });
  const offer = pools.map(({ name }) => name);
  await server.call("POST", "/scheduler/cinder/external", aVolumeCall(offer, { id: "volume" }));
  await server.call("POST", "/scheduler/manila/external", aShareCall(offer, { id: "share" }));

  await server.apply(aMaintenance("old", { berth: { reason: "firmware" } }));
  await server.reaches("old", "Draining");
  for (const plural of ["deschedulings", "histories"]) {
    await eventually(async () => (await server.get(`/apis/${cortex}/${plural}`)).items.length > 0);
  }
  await server.stop();
  await cloud.stop();
}

/** Leaves a claim that also holds the host which has yet to report its VM. */
async function moveBeforeReport(server) {
  await server.apply(...["first", "second"].map((name) => aHostWith(name, {}, { zone: "az-e" })));
  await server.nova(aNovaRequest(["first"], { id: "hasty" }));
  await server.nova(aNovaRequest(["second"], { id: "hasty", resize: true }));
}

/** Leaves a VM that two hosts report, with a tenancy that remembers its slot on the first. */
async function moveOutOfSlot(server) {
  const [zone, resources] = ["az-f", { cpu: 4, memory: "4Gi" }];
  await server.apply(aHostWith("lodging", {}, { zone }), aHostWith("away", {}, { zone }));
  await server.apply(aReservation("room", { host: "lodging", project: "lodger", ...resources }));
  await server.place({ id: "wanderer", resources, project: "lodger", zone });
  await server.apply(aHostWith("lodging", { wanderer: 4 }, { zone }));
  await server.nova(aNovaRequest(["away"], { id: "wanderer", memoryMb: 4096, resize: true }));
  await server.apply(aHostWith("away", { wanderer: 4 }, { zone }));
}
