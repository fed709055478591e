import type { Dice } from "../../support/dice.ts";
import {
  affinityTerm,
  apps,
  asking,
  container,
  cpu,
  gpu,
  hostname,
  hostPort,
  memory,
  merged,
  type Names,
  namesOf,
  ofApp,
  podLabels,
  required,
  taint,
  topologyKey,
  zones,
} from "./parts.ts";

/** An explanation names ten hosts, so with no more than that it names every feasible one. */
const mostNodes = 8;

export const smallestNodeCpus = 2;
export const driver = "disks.example.com";

/** Only this world's nodes have it, so a pod that asks for some stays there. */
export const fenceOf = ({ name }: Names) => `${name}.test/fence`;

function aNode(dice: Dice, names: Names, name: string) {
  const zone = dice.maybe(0.88, dice.pick(...zones));
  const labels = {
    world: names.name,
    [hostname]: name,
    [names.zoneKey]: zone,
    "topology.kubernetes.io/zone": zone,
    [names.rackKey]: dice.maybe(0.9, dice.pick("1", "2", "3", "4")),
    disk: dice.maybe(0.8, dice.pick("ssd", "hdd")),
    generation: dice.maybe(0.9, dice.pick("1", "2", "3", "4", "11", "old")),
  };
  const allocatable = {
    cpu: `${dice.pick(smallestNodeCpus, 4, 4, 6, 8)}`,
    memory: `${dice.pick(4, 8, 8, 12, 16)}Gi`,
    pods: `${dice.pick(2, 3, 110, 110, 110, 110)}`,
    "ephemeral-storage": dice.maybe(0.8, `${dice.pick(4, 8)}Gi`),
    "hugepages-2Mi": dice.maybe(0.6, `${dice.pick(1, 2, 4)}Gi`),
    [gpu]: dice.maybe(0.6, `${dice.between(0, 4)}`),
    [fenceOf(names)]: "1",
  };
  const isReady = dice.chance(0.96);
  const taints = [
    dice.maybe(0.25, taint(dice)),
    dice.maybe(0.06, { key: "spot", effect: "NoSchedule" }),
    isReady ? undefined : { key: "node.kubernetes.io/not-ready", effect: "NoSchedule" },
  ];
  return {
    kind: "Node",
    metadata: { name, labels },
    spec: { taints: taints.filter(Boolean), unschedulable: dice.maybe(0.08, true) },
    status: {
      // What a kubelet keeps back is in the capacity, and not for pods.
      capacity: { ...allocatable, cpu: "16", memory: "32Gi" },
      allocatable,
      conditions: [{ type: "Ready", status: isReady ? "True" : "False" }],
    },
  };
}

/** Bound by another scheduler, which may have overfilled the node. */
function aResident(dice: Dice, names: Names, name: string, nodeName: string) {
  const requests = {
    cpu: cpu(dice, 3),
    memory: memory(dice, 3),
    [gpu]: dice.maybe(0.2, "1"),
    "ephemeral-storage": dice.maybe(0.2, "2Gi"),
    "hugepages-2Mi": dice.maybe(0.15, "1Gi"),
  };
  const ports = dice.maybe(0.3, [hostPort(dice)]);
  const init = { ...asking({ cpu: cpu(dice, 4) }), ports: dice.maybe(0.5, [hostPort(dice)]) };
  const friend = {
    labelSelector: ofApp(dice.pick(...apps)),
    topologyKey: topologyKey(dice, names),
  };
  const spec = merged(
    { nodeName, schedulerName: "another", terminationGracePeriodSeconds: 3600 },
    { containers: [container("main", { ...dice.maybe(0.9, asking(requests)), ports })] },
    dice.maybe(0.2, {
      initContainers: [container("init", { ...init, restartPolicy: dice.maybe(0.5, "Always") })],
    }),
    dice.maybe(0.08, { runtimeClassName: "sandboxed" }),
    dice.maybe(0.2, required("podAntiAffinity", [affinityTerm(dice, names)])),
    dice.maybe(0.05, required("podAffinity", [friend])),
  );
  const [namespace, other] = names.namespaces;
  return {
    kind: "Pod",
    metadata: { name, namespace: dice.chance(0.75) ? namespace : other, labels: podLabels(dice) },
    spec,
    status: dice.maybe(0.2, aStatus(dice)),
    isTerminating: dice.chance(0.08),
  };
}

/** Finished, or in the middle of a resize, when the kubelet's figures differ from the spec's. */
function aStatus(dice: Dice) {
  if (dice.chance(0.5)) return { phase: dice.pick("Succeeded", "Failed") };
  const requests = { cpu: cpu(dice, 5), memory: memory(dice, 4) };
  const main = { ...container("main"), imageID: "", ready: true, restartCount: 0 };
  const infeasible = { type: "PodResizePending", status: "True", reason: "Infeasible" };
  return {
    phase: "Running",
    conditions: dice.maybe(0.3, [infeasible]),
    containerStatuses: [{ ...main, resources: { requests }, allocatedResources: requests }],
  };
}

/** A small cluster of its own within the large one. */
export function aWorld(dice: Dice, name: string) {
  const names = namesOf(name);
  const nodes = dice.times(3, mostNodes, (index) => aNode(dice, names, `${name}-n${index}`));
  const nodeNames = nodes.map((node) => node.metadata.name);
  const residents = nodeNames.flatMap((node) =>
    dice.times(0, 3, (index) => aResident(dice, names, `${node}-p${index}`, node)),
  );
  const namespaces = names.namespaces.map((namespace) => ({
    kind: "Namespace",
    metadata: { name: namespace, labels: { world: name, team: namespace.split("-")[1] } },
  }));
  return { ...names, nodes, nodeNames, objects: [...namespaces, ...nodes, ...residents] };
}

export type World = ReturnType<typeof aWorld>;

export const priorities = [-10, 0, 5, 1000];

export const sharedObjects = [
  {
    kind: "RuntimeClass",
    metadata: { name: "sandboxed" },
    handler: "sandbox",
    overhead: { podFixed: { cpu: "1", memory: "1Gi" } },
  },
  ...priorities.map((value) => ({
    kind: "PriorityClass",
    metadata: { name: `priority${value}` },
    preemptionPolicy: "Never",
    value,
  })),
];
