import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { parseAllDocuments } from "yaml";
import { cleanUp, eventually } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aDecision, aHypervisor, aPipeline, aReservation } from "../support/resources.ts";
import { startSite } from "./support/site.ts";

let site;
beforeAll(async () => {
  site = await startSite();
}, 900_000);
afterEach(() => site.reset("Hypervisor", "Pipeline", "Decision", "Reservation"));
afterAll(cleanUp);

async function rendered(values) {
  const { stdout, stderr } = await site.render(values);
  expect(stderr).toBe("");
  return parseAllDocuments(stdout).map((it) => it.toJS());
}

const isRead = (verb) => ["get", "list", "watch"].includes(verb);
const rulesIn = (objects) => objects.flatMap((it) => it?.rules ?? []);
const postgres = { journal: { postgres: { secretName: "journal" } } };

test("the defaults install, place, and keep their claims on the volume", async () => {
  const release = await site.install();
  expect(release.notes).toContain("/scheduler/nova/external");
  await site.create(aHypervisor("a", { cpu: 4 }));
  const pod = await release.startPod();
  const { startupProbe, livenessProbe, readinessProbe } = pod.container;
  for (const { httpGet } of [startupProbe, livenessProbe, readinessProbe]) {
    expect((await fetch(pod.url + httpGet.path)).status).toBe(200);
  }
  expect((await fetch(`${pod.url}/v1/status`)).status).toBe(401);
  expect(await pod.nova(aNovaRequest(["a"]))).toEqual(["a"]);
  expect(await pod.stop()).toBe(0);
  expect(await (await release.startPod()).nova(aNovaRequest(["a"]))).toEqual([]);
});

test("its pods meet the restricted security standard", async () => {
  const deployment = (await rendered({})).find((it) => it.kind === "Deployment");
  const { spec } = deployment.spec.template;
  expect(spec.containers[0].securityContext.readOnlyRootFilesystem).toBe(true);
  const labels = { "pod-security.kubernetes.io/enforce": "restricted" };
  const items = [
    { apiVersion: "v1", kind: "Namespace", metadata: { name: "strict", labels } },
    { apiVersion: "v1", kind: "Pod", metadata: { name: "berth", namespace: "strict" }, spec },
  ];
  const list = JSON.stringify({ apiVersion: "v1", kind: "List", items });
  expect(await site.kubectl(["create", "-f", "-"], list)).toMatchObject({ code: 0, stderr: "" });
});

test("uninstalling leaves no permission behind, and keeps the journal's volume", async () => {
  const release = await site.install({ history: { mode: "all" } });
  const names = async (kinds) => (await site.kubectl(["get", kinds, "-A", "-o", "name"])).stdout;
  await release.uninstall();
  expect(await names("pvc")).toContain(release.name);
  expect(await names("deployments,clusterroles,roles")).not.toContain(release.name);
});

test.each([
  [{ replicas: 2 }, "set journal.postgres.secretName"],
  [{ replicas: 2, observe: true, ...postgres }, "observe allows one replica"],
  [{ image: {} }, "set image.repository"],
  [{ tokens: {} }, "set tokens.secretName"],
  [{ config: { journal: "postgres://" } }, "use the value journal.postgres.secretName"],
  [{ webhook: { secretName: "mine" } }, "webhook.caBundle go together"],
  [{ metrics: { serviceMonitor: { enabled: true } } }, "needs a reader's token"],
  [{ history: { mode: "some" } }, /history.mode/],
  [{ replica: 2 }, /replica.* not allowed/],
])("the values %j are refused", async (values, message) => {
  const { code, stderr } = await site.render(values);
  expect(code).toBe(1);
  expect(stderr).toMatch(message);
});

test("by default it may write only statuses and objects of its own", async () => {
  const grants = rulesIn(await rendered({})).flatMap(({ verbs, resources, resourceNames = [] }) =>
    verbs
      .filter((verb) => !isRead(verb) || resources.includes("secrets"))
      .map((verb) => [verb, ...resources, ...resourceNames].join(" ")),
  );
  expect(grants.sort()).toEqual([
    "create leases",
    "get secrets berth-webhook",
    "patch decisions/status",
    "patch pipelines/status",
    "update leases berth",
    "update secrets berth-webhook",
    "update validatingwebhookconfigurations berth-webhook",
  ]);
});

test("observing, it has no right to write and never tries", async () => {
  const values = { observe: true, history: { mode: "all" }, resourceApi: { write: true } };
  const objects = await rendered(values);
  expect(rulesIn(objects).flatMap(({ verbs }) => verbs.filter((it) => !isRead(it)))).toEqual([]);
  expect(objects.map((it) => it.kind)).not.toContain("ValidatingWebhookConfiguration");

  const release = await site.install(values);
  await site.create(aHypervisor("a", { cpu: 4 }), aPipeline("p"), aDecision("d", ["a"]));
  const pod = await release.startPod();
  expect(await pod.nova(aNovaRequest(["a"]))).toEqual(["a"]);
  expect(await pod.nova(aNovaRequest(["a"]))).toEqual([]);
  await expect(pod.apply(aHypervisor("b"))).rejects.toThrow(/403.*--observe/);
  await pod.stop();
  expect(release.calls().map(({ resource }) => resource)).toContain("hypervisors");
  expect(release.calls().filter(({ verb }) => !isRead(verb))).toEqual([]);
});

test("writes through Berth's own API need resourceApi.write", async () => {
  const release = await site.install();
  release.expectsDenials = true;
  const pod = await release.startPod();
  await expect(pod.apply(aHypervisor("a"))).rejects.toThrow(/403.*cannot create/);

  await release.upgrade({ resourceApi: { write: true } });
  await eventually(() =>
    pod.apply(aHypervisor("a", { cpu: 2 }), aPipeline("p"), aReservation("r")),
  );
  await pod.apply(aHypervisor("a", { cpu: 12, zone: "az-b" }));
  expect(await pod.nova(aNovaRequest(["a"], { pipeline: "p" }))).toEqual(["a"]);
  expect(await pod.nova(aNovaRequest(["a"], { pipeline: "p" }))).toEqual([]);
  const path = "/apis/kvm.cloud.sap/v1/hypervisors/a";
  const asPatch = { "content-type": "application/merge-patch+json" };
  const patch = { status: { traits: ["CUSTOM_GOLD"] } };
  expect((await pod.call("PATCH", `${path}/status`, patch, asPatch)).status).toBe(200);
  const leases = `/apis/coordination.k8s.io/v1/namespaces/${release.name}/leases`;
  const heartbeat = {
    apiVersion: "coordination.k8s.io/v1",
    kind: "Lease",
    metadata: { name: "agent.a" },
  };
  const renewal = { spec: { holderIdentity: "a" } };
  expect((await pod.call("POST", leases, heartbeat)).status).toBe(201);
  expect((await pod.call("PATCH", `${leases}/agent.a`, renewal, asPatch)).status).toBe(200);
  expect((await pod.call("DELETE", path)).status).toBe(200);
  expect(await site.get("Hypervisor", "a")).toBeUndefined();
});

test("it reads a conf.json of Cortex's, and names the keys that it does not use", async () => {
  const config = {
    enabledControllers: ["nova-pipeline-controllers"],
    leaderElectionID: "cortex-nova",
    evacuationShuffleK: 3,
  };
  const release = await site.install({ config });
  await site.create(
    ...["a", "b", "c", "d"].map((name) => aHypervisor(name, { cpu: 4000, memory: "8Ti" })),
  );
  const pod = await release.startPod();
  await pod.lineMatching(/no use for enabledControllers, leaderElectionID/);
  const firsts = new Set();
  const evacuation = { hints: { _nova_check_type: ["evacuate"] } };
  await eventually(async () => {
    const [first] = await pod.nova(aNovaRequest({ a: 4, b: 3, c: 2, d: 1 }, evacuation));
    return firsts.add(first).size === 3;
  });
  expect([...firsts].sort()).toEqual(["a", "b", "c"]);
});

test("in shadow mode it may read the exemptions", async () => {
  const release = await site.install({ observe: true, config: { shadow: true } });
  await site.create(aHypervisor("small", { cpu: 1 }));
  const pod = await release.startPod();
  expect(await pod.nova(aNovaRequest(["small"]))).toEqual(["small"]);
  await eventually(() => release.calls().some(({ resource }) => resource === "shadowexemptions"));
});

test("the alerts use only metrics that the ServiceMonitor's scrape gives", async () => {
  const monitoring = {
    alerts: { enabled: true },
    serviceMonitor: { enabled: true, tokenSecretName: "scraper" },
  };
  const objects = await rendered({ metrics: { prefix: "cortex_", ...monitoring } });
  const all = (kind) => objects.filter((it) => it.kind === kind);
  const [{ spec: monitor }] = all("ServiceMonitor");
  const selected = all("Service").filter(({ metadata: { labels } }) =>
    Object.entries(monitor.selector.matchLabels).every(([key, value]) => labels[key] === value),
  );
  expect(selected.map(({ spec }) => spec.ports[0].name)).toEqual([monitor.endpoints[0].port]);

  const pod = await (await site.install({ metrics: { prefix: "cortex_" } })).startPod();
  const scrape = await pod.get("/metrics");
  for (const { expr } of all("PrometheusRule")[0].spec.groups[0].rules) {
    const [, family] = /(\w+?)(_count)?\{/.exec(expr);
    expect(scrape).toContain(`# TYPE ${family} `);
  }
});

test("cert-manager is asked for the webhook Service's name, and Berth mounts the result", async () => {
  const objects = await rendered({ webhook: { certManager: { enabled: true } } });
  const one = (kind) => objects.find((it) => it.kind === kind);
  const { service } = one("ValidatingWebhookConfiguration").webhooks[0].clientConfig;
  const { dnsNames, secretName, issuerRef } = one("Certificate").spec;
  expect(dnsNames).toEqual([`${service.name}.${service.namespace}.svc`]);
  expect(issuerRef.name).toBe(one("Issuer").metadata.name);
  const { volumes } = one("Deployment").spec.template.spec;
  expect(volumes).toContainEqual({ name: "webhook", secret: { secretName } });
  expect(rulesIn(objects).flatMap(({ resources }) => resources)).not.toContain("secrets");
});
