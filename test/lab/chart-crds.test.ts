import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { crds } from "../../src/features/admission/crds.ts";
import { cleanUp, eventually } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { publicData } from "../support/public-data.ts";
import { aDecision, aHypervisor, aPipeline } from "../support/resources.ts";
import { cortexPipelines } from "./support/cortex.ts";
import { startSite } from "./support/site.ts";

let site;
beforeAll(async () => {
  site = await startSite();
}, 900_000);
afterEach(() => site.reset());
afterAll(cleanUp);

const withoutCrds = { crds: { install: false } };
const general = "kvm-general-purpose-load-balancing";
const statusOf = (kind, name) => eventually(async () => (await site.get(kind, name))?.status);

// The CRDs stay from one test to the next, as they would on a cluster.

test("with no CRDs it says what to install, and Hypervisors alone are enough", async () => {
  const pod = await (await site.install(withoutCrds)).startPod({ getsReady: false });
  await eventually(async () => {
    const { status, body } = await pod.call("POST", "/scheduler/nova/external", aNovaRequest([]));
    expect([status, body.message]).toEqual([503, expect.stringContaining("berth crds")]);
    return true;
  });

  await site.installCrds(publicData("hypervisor/kvm.cloud.sap_hypervisors.yaml"));
  const status = { allocation: { cpu: "0", memory: "0" } };
  await site.create(aHypervisor("a", { cpu: 4, status }), aHypervisor("b", { cpu: 64, status }));
  await pod.lineMatching(/"msg":"ready"/);
  await eventually(async () => (await pod.get("/v1/status")).domains[0].hosts.live === 2);
  expect(await pod.nova(aNovaRequest({ a: 2, b: 1 }))).toEqual(["a", "b"]);
  expect(await pod.nova(aNovaRequest({ a: 2, b: 1 }))).toEqual(["b"]);
});

test("with Cortex's CRDs it places, and writes conditions, Decisions and Histories", async () => {
  const release = await site.install({ history: { mode: "all" }, ...withoutCrds });
  const pod = await release.startPod();
  await site.installCrds(publicData("cortex/crds"));
  const { text } = cortexPipelines("cortex/manifests").find(
    ({ object }) => object.metadata.name === general,
  );
  expect((await site.kubectl(["apply", "-f", "-"], text)).stderr).toBe("");
  const { conditions } = await statusOf("Pipeline", general);
  expect(conditions.map(({ status }) => status)).toEqual(["True", "True", "True"]);

  const request = aNovaRequest(["a", "b"], { id: "vm", vcpus: 8, pipeline: general });
  expect(await eventually(() => pod.nova(request))).toEqual(["b"]);
  expect((await statusOf("History", "nova-vm")).current.targetHost).toBe("b");
  await site.create(aDecision("d", ["b"], { intent: "create" }));
  expect((await statusOf("Decision", "d")).result.targetHost).toBe("b");
});

test("the chart adds and upgrades only the CRDs that are missing, and deletes none", async () => {
  const [peers, missing] = ["hypervisors.kvm.cloud.sap", "pipelines.cortex.cloud"];
  const crdOf = async (name) => (await site.crds()).find((it) => it.metadata.name === name);
  // As Helm would have installed it, so that no conflict of owners protects it.
  await site.kubectl(["delete", "crd", peers, missing]);
  const file = publicData("hypervisor/kvm.cloud.sap_hypervisors.yaml");
  await site.kubectl(["apply", "--server-side", "--field-manager=helm", "-f", file]);
  const { spec: peersSpec } = await crdOf(peers);

  const release = await site.install();
  const { spec: ownSpec } = await crdOf(missing);
  expect(ownSpec).toMatchObject(
    JSON.parse(JSON.stringify(crds().find((it) => it.metadata.name === missing).spec)),
  );
  await site.create(aPipeline("kept"));
  await release.upgrade({});
  expect(await release.manifest()).toContain(`name: ${missing}`);
  await release.uninstall();

  expect((await crdOf(peers)).spec).toEqual(peersSpec);
  expect((await crdOf(missing)).metadata.deletionTimestamp).toBeUndefined();
  expect(await site.get("Pipeline", "kept")).toBeDefined();
});
