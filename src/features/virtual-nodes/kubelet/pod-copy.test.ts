import { expect, test } from "vitest";
import { aCopyOf, aLocalPod, self, statusIn, stored } from "../../../../test/support/offloading.ts";
import { updateOf } from "./pod-copy.ts";
import { failed, reflectedStatus } from "./pod-status.ts";
import { referencesOf } from "./references.ts";

const specOf = (spec, patch = {}) => aCopyOf(aLocalPod({ spec }), {}, patch).spec;
const terms = { self, patch: {} };

test.each(
  Object.entries({
    containers: [{ name: "main", image: "shop:1", args: ["-v"], fieldOfTomorrow: 1 }],
    initContainers: [{ name: "setup", image: "setup:1" }],
    volumes: [{ name: "tmp", emptyDir: { medium: "Memory" } }],
    restartPolicy: "OnFailure",
    securityContext: { runAsUser: 7 },
    imagePullSecrets: [{ name: "registry" }],
    activeDeadlineSeconds: 60,
    terminationGracePeriodSeconds: 0,
    dnsPolicy: "None",
    dnsConfig: { searches: ["shop.test"] },
    hostAliases: [{ ip: "127.0.0.2", hostnames: ["db"] }],
    hostname: "web-0",
    subdomain: "web",
    setHostnameAsFQDN: true,
    enableServiceLinks: false,
    readinessGates: [{ conditionType: "example.com/warm" }],
    shareProcessNamespace: true,
    topologySpreadConstraints: [{ maxSkew: 1, topologyKey: "zone", matchLabelKeys: ["app"] }],
    runtimeClassName: "gvisor",
    tolerations: [{ key: "spot", operator: "Exists" }],
    resources: { limits: { cpu: "2" } },
    hostUsers: false,
  }),
)("%s is copied", (field, value) => {
  expect(specOf({ [field]: value })[field]).toEqual(value);
});

test.each(["hostNetwork", "hostPID", "hostIPC", "automountServiceAccountToken"])(
  "%s is forced false",
  (field) => expect(specOf({ [field]: true })[field]).toBe(false),
);

test.each(
  Object.entries({
    nodeName: "burst",
    nodeSelector: { disk: "ssd" },
    affinity: { nodeAffinity: {}, podAntiAffinity: {} },
    priority: 7,
    priorityClassName: "high",
    schedulerName: "berth",
    serviceAccountName: "shop",
    overhead: { cpu: "1" },
    fieldOfTomorrow: 1,
  }),
)("%s is dropped", (field, value) => {
  expect(specOf({ [field]: value })).not.toHaveProperty(field);
});

const nodeAffinity = { requiredDuringSchedulingIgnoredDuringExecution: { nodeSelectorTerms: [] } };

test("the patch is added, and the toleration of the virtual node taken off", () => {
  const patch = {
    ...{ nodeSelector: { pool: "guests" }, tolerations: [{ key: "guests" }] },
    ...{ affinity: { nodeAffinity }, runtimeClassName: "kata" },
  };
  const tolerations = [{ key: "virtual-node.liqo.io/not-allowed" }, { key: "spot" }];
  expect(specOf({ tolerations, nodeSelector: { disk: "ssd" } }, patch)).toMatchObject({
    ...patch,
    tolerations: [{ key: "spot" }, { key: "guests" }],
  });
  expect(specOf({ runtimeClassName: "gvisor" }, patch).runtimeClassName).toBe("gvisor");
});

const term = {
  labelSelector: { matchLabels: { app: "web" } },
  topologyKey: "kubernetes.io/hostname",
};
const merged = { labelSelector: { matchExpressions: [{ key: "app", operator: "In" }] } };
const required = (it) => ({ requiredDuringSchedulingIgnoredDuringExecution: [it] });

test.each([
  ["hard", required(term)],
  [
    "soft",
    { preferredDuringSchedulingIgnoredDuringExecution: [{ weight: 1, podAffinityTerm: term }] },
  ],
  ["propagate", required({ ...merged, matchLabelKeys: [] })],
])("the anti-affinity preset %s is merged with the patch's affinity", (preset, podAntiAffinity) => {
  const annotations = {
    "liqo.io/anti-affinity-preset": preset,
    "liqo.io/anti-affinity-labels": "app",
  };
  const local = aLocalPod({
    metadata: { labels: { app: "web", hash: "1" }, annotations },
    spec: { affinity: { podAntiAffinity: required({ ...merged, matchLabelKeys: ["app"] }) } },
  });
  const { affinity } = aCopyOf(local, {}, { affinity: { nodeAffinity } }).spec;
  expect(affinity).toEqual({ nodeAffinity, podAntiAffinity });
});

test("a token is taken out of a projected volume, and the root certificate renamed", () => {
  const sources = [{ serviceAccountToken: {} }, { configMap: { name: "kube-root-ca.crt" } }];
  expect(specOf({ volumes: [{ name: "api", projected: { sources } }] }).volumes).toEqual([
    { name: "api", projected: { sources: [{ configMap: { name: "kube-root-ca.crt.home" } }] } },
  ]);
});

test("labels and annotations are kept, but for the withheld, and no pod can forge its marks", () => {
  const local = aLocalPod({
    metadata: {
      labels: {
        app: "web",
        cost: "7",
        "offloading.liqo.io/origin": "x",
        "liqo.io/shadowPod": "true",
      },
      annotations: { note: "a", private: "b", "berth/origin-namespace": "bank" },
    },
  });
  const patch = { labelsNotReflected: ["cost"], annotationsNotReflected: ["private"] };
  const { labels, annotations } = aCopyOf(local, {}, patch).metadata;
  expect(labels).toEqual({
    app: "web",
    "offloading.liqo.io/origin": "home-1",
    "offloading.liqo.io/destination": "east",
    "offloading.liqo.io/nodename": "burst",
  });
  expect(annotations).toMatchObject({ note: "a", "berth/origin-namespace": "shop" });
  expect(annotations).not.toHaveProperty("private");
});

test("an update passes on a new image, and undoes nothing that the remote did", () => {
  const local = aLocalPod({ metadata: { labels: { old: "1" } } });
  const containers = [
    { name: "main", image: "mirror/shop:1" },
    { name: "mesh", image: "mesh:1" },
  ];
  const copy = aCopyOf(local, { metadata: { labels: { theirs: "1" } }, spec: { containers } });
  expect(updateOf(copy, local, terms)).toBeUndefined();

  const relabelled = stored(local, { metadata: { labels: { old: null } } });
  expect(updateOf(copy, relabelled, terms)).not.toHaveProperty("spec");
  const upgraded = stored(relabelled, {
    spec: { containers: [{ name: "main", image: "shop:2" }] },
  });
  const updated = stored(copy, updateOf(copy, upgraded, terms));
  expect(updated.spec.containers.map(({ image }) => image)).toEqual(["shop:2", "mesh:1"]);
  expect([updated.metadata.labels.old, updated.metadata.labels.theirs]).toEqual([undefined, "1"]);
  expect(updateOf(updated, upgraded, terms)).toBeUndefined();
});

test("every way to use a ConfigMap or a Secret is found, once", () => {
  const env = [
    { name: "secret", value: "secret" },
    { name: "A", valueFrom: { secretKeyRef: { name: "env", optional: true } } },
    { name: "B", valueFrom: { configMapKeyRef: { name: "env" } } },
  ];
  const envFrom = [
    { secretRef: { name: "from" } },
    { configMapRef: { name: "env", optional: true } },
  ];
  const sources = [{ secret: { name: "projected" } }, { configMap: { name: "projected" } }];
  const spec = {
    containers: [{ name: "main", env }],
    initContainers: [{ name: "setup", envFrom }],
    imagePullSecrets: [{ name: "pull" }],
    volumes: [
      { name: "a", secret: { secretName: "volume" } },
      { name: "b", configMap: { name: "volume" } },
      { name: "c", projected: { sources } },
      {
        name: "d",
        csi: { nodePublishSecretRef: { name: "csi" }, volumeAttributes: { secret: "x" } },
      },
    ],
  };
  const found = referencesOf(aLocalPod({ spec }));
  expect(found.map((it) => `${it.kind} ${it.name}${it.isOptional ? "?" : ""}`)).toEqual([
    ...["Secret env?", "ConfigMap env", "Secret from", "Secret volume", "ConfigMap volume"],
    ...["Secret projected", "ConfigMap projected", "Secret csi", "Secret pull?"],
  ]);
});

test("status is copied whole, but for what speaks of this cluster", () => {
  const conditions = [{ type: "DisruptionTarget", status: "True" }];
  const local = aLocalPod({
    status: { qosClass: "BestEffort", reason: "OffloadingBackOff", conditions },
  });
  const theirs = { podIP: "127.1.0.7", hostIP: "127.1.0.1", qosClass: "Burstable", startTime: "t" };
  const copy = aCopyOf(local, {
    status: { ...statusIn("Running"), ...theirs, observedGeneration: 4 },
  });
  expect(reflectedStatus(local, copy, self.nodeIp)).toEqual({
    ...statusIn("Running"),
    ...{ podIP: "127.1.0.7", startTime: "t", qosClass: "BestEffort" },
    ...{ hostIP: self.nodeIp, hostIPs: [{ ip: self.nodeIp }] },
    conditions: [{ type: "Ready", status: "True" }, ...conditions],
  });
});

test("each new copy raises the restart counts by one, also if it never reported", () => {
  let local = aLocalPod({ status: statusIn("Running", 3) });
  const counts = [{}, statusIn("Running", 2)].map((status) => {
    local = { ...local, status: reflectedStatus(local, aCopyOf(local, { status })) };
    return local.status.containerStatuses[0].restartCount;
  });
  expect(counts).toEqual([4, 7]);
});

test("a pod that is failed has no container left running", () => {
  expect(failed(aLocalPod({ status: statusIn("Running") }), "Why", "because")).toMatchObject({
    conditions: [{ type: "Ready", status: "False" }],
    containerStatuses: [{ ready: false, state: { terminated: { exitCode: 137 } } }],
  });
});

test.each([
  ["Never", "Failed", "terminated"],
  ["OnFailure", "Succeeded", "terminated"],
  ["OnFailure", "Failed", "waiting"],
  ["Always", "Succeeded", "waiting"],
])("under %s, a container that %s is %s when its copy says nothing of it", (policy, end, want) => {
  const status = { ...statusIn(end), phase: "Running" };
  const local = aLocalPod({ spec: { restartPolicy: policy }, status });
  const [shown] = reflectedStatus(local, aCopyOf(local)).containerStatuses;
  expect(Object.keys(shown.state)).toEqual([want]);
});
