import type { Dice } from "../../support/dice.ts";
import { container, hostname, merged, nodeRequirement, zones } from "./parts.ts";
import type { Rule, Use } from "./rules.ts";
import { driver, type World } from "./worlds.ts";

export const selectedNode = "volume.kubernetes.io/selected-node";

export function aVolume(name: string, more = {}, by = driver) {
  const spec = {
    capacity: { storage: "10Gi" },
    accessModes: ["ReadWriteOnce"],
    csi: { driver: by, volumeHandle: name },
  };
  return { kind: "PersistentVolume", metadata: { name }, spec: { ...spec, ...more } };
}

function aClaim({ namespaces: [namespace] }: World, name: string, more = {}) {
  const spec = { accessModes: ["ReadWriteOnce"], resources: { requests: { storage: "5Gi" } } };
  const metadata = { name, namespace };
  return { kind: "PersistentVolumeClaim", metadata, spec: { ...spec, ...more } };
}

function aClass(name: string, more = {}) {
  const mode = { provisioner: driver, volumeBindingMode: "WaitForFirstConsumer" };
  return { kind: "StorageClass", metadata: { name }, ...mode, ...more };
}

/** A volume and a claim of one name, which the volume controller will bind. */
function aPair(world: World, name: string, { volume = {}, both = {}, by = driver } = {}) {
  const claimRef = { name, namespace: world.namespaces[0] };
  return [
    merged(aVolume(name, { claimRef, ...both }, by), volume),
    aClaim(world, name, { volumeName: name, storageClassName: "", ...both }),
  ];
}

const mounting = (...claims: string[]) => ({
  volumes: claims.map((name) => ({ name, persistentVolumeClaim: { claimName: name } })),
});

function aUser(
  { namespaces: [namespace] }: World,
  name: string,
  nodeName: string,
  volumes: object,
) {
  const spec = { nodeName, containers: [container("main")], ...volumes };
  return { kind: "Pod", metadata: { name: `user-${name}`, namespace }, spec };
}

/** Always within its world: kube-scheduler matches a volume's terms by labels alone. */
function reach(dice: Dice, world: World) {
  const local = { key: hostname, operator: "In", values: dice.some(world.nodeNames, 3) };
  const terms = dice.times(1, 2, () => ({
    matchExpressions: [dice.pick(local, nodeRequirement(dice, world))],
  }));
  return { nodeAffinity: { required: { nodeSelectorTerms: terms } } };
}

const claiming = (claims: string[], objects: object[]): Use => ({
  spec: mounting(...claims),
  objects,
});

/** Volumes that wait for a claim. Some are too small, or of another sort. */
function spareVolumes(dice: Dice, world: World, id: string) {
  return dice.times(1, 4, (index) => {
    const flaw = dice.pick<object>(
      { capacity: { storage: "4Gi" } },
      { accessModes: ["ReadOnlyMany"] },
      { volumeMode: "Block" },
    );
    const spec = { storageClassName: id, ...reach(dice, world), ...dice.maybe(0.25, flaw) };
    const labels = { tier: dice.pick("fast", "fast", "slow") };
    return merged(aVolume(`${id}-${index}`, spec), { metadata: { labels } });
  });
}

const inZones = (dice: Dice, { zoneKey }: World) => ({
  allowedTopologies: [{ matchLabelExpressions: [{ key: zoneKey, values: dice.some(zones) }] }],
});

export const volumeRules: Record<string, Rule> = {
  "node affinity of a bound volume": (dice, world, id) =>
    claiming([id], aPair(world, id, { volume: { spec: reach(dice, world) } })),
  "zone label of a bound volume"(dice, world, id) {
    const labels = { "topology.kubernetes.io/zone": dice.some(zones).join("__") };
    return claiming([id], aPair(world, id, { volume: { metadata: { labels } } }));
  },
  "claims that wait, for volumes that exist"(dice, world, id) {
    const selector = dice.maybe(0.3, { matchLabels: { tier: "fast" } });
    const claims = dice.times(1, 2, (index) =>
      aClaim(world, `${id}-${index}`, { storageClassName: id, selector }),
    );
    const sort = aClass(id, { provisioner: "kubernetes.io/no-provisioner" });
    return claiming(
      claims.map((claim) => claim.metadata.name),
      [sort, ...spareVolumes(dice, world, id), ...claims],
    );
  },
  "claims that wait, for a provisioner"(dice, world, id) {
    const spares = dice.chance(0.3) ? spareVolumes(dice, world, id) : [];
    const claim = aClaim(world, id, { storageClassName: id });
    return claiming([id], [aClass(id, inZones(dice, world)), ...spares, claim]);
  },
  "a claim that has chosen its node"(dice, world, id) {
    const annotations = { [selectedNode]: dice.pick(...world.nodeNames) };
    const claim = aClaim(world, id, { storageClassName: id });
    return claiming([id], [aClass(id), merged(claim, { metadata: { annotations } })]);
  },
  "a claim that is missing or unbound"(dice, world, id) {
    const sort = aClass(id, { volumeBindingMode: "Immediate" });
    const claim = aClaim(world, id, { storageClassName: id });
    return claiming([id], dice.pick([], [claim], [sort, claim]));
  },
  "a claim for one pod"(dice, world, id) {
    const pair = aPair(world, id, { both: { accessModes: ["ReadWriteOncePod"] } });
    const user = aUser(world, id, dice.pick(...world.nodeNames), mounting(id));
    return claiming([id], dice.chance(0.7) ? [...pair, user] : pair);
  },
  "a disk that a pod names directly"(dice, world, id) {
    const disk = () => {
      const target = { targetPortal: "127.0.0.1:3260", iqn: `iqn.2030-01.com.example:${id}` };
      return { volumes: [{ name: id, iscsi: { ...target, lun: 0, readOnly: dice.chance(0.4) } }] };
    };
    const users = dice
      .some(world.nodeNames)
      .map((node) => aUser(world, `${id}-${node}`, node, disk()));
    return { spec: disk(), objects: users };
  },
  "storage capacity"(dice, world, id) {
    const provisioner = `${id}.example.com`;
    const pools = dice.some(zones, 3).map((zone) => ({
      kind: "CSIStorageCapacity",
      metadata: { name: `${id}-${zone}`, namespace: "default" },
      storageClassName: id,
      nodeTopology: { matchLabels: { [world.zoneKey]: zone } },
      capacity: dice.pick("4Gi", "5Gi", "50Gi"),
      maximumVolumeSize: dice.maybe(0.3, dice.pick("1Gi", "5Gi")),
    }));
    const spec = { storageCapacity: true };
    const csi = { kind: "CSIDriver", metadata: { name: provisioner }, spec };
    const claim = aClaim(world, id, { storageClassName: id });
    return claiming([id], [csi, aClass(id, { provisioner }), ...pools, claim]);
  },
  "volumes per node"(dice, world, id) {
    const names = dice.times(1, 2, (index) => `${id}-${index}`);
    const pairs = [id, ...names].flatMap((name) => aPair(world, name, { by: limitedDriver }));
    // A volume that the node has attached already takes no further place.
    const user = aUser(world, id, dice.pick(...world.nodeNames), mounting(dice.pick(id, names[0])));
    return claiming(names, [...pairs, user]);
  },
};

const limitedDriver = "limited.example.com";

/** How many volumes of the limited driver each node can attach. */
export function attachLimits(dice: Dice, { nodeNames }: World) {
  return nodeNames.map((name) => {
    const allocatable = dice.maybe(0.8, { count: dice.between(1, 2) });
    const drivers = [
      { name: limitedDriver, nodeID: name, allocatable },
      { name: driver, nodeID: name },
    ];
    return { kind: "CSINode", metadata: { name }, spec: { drivers } };
  });
}
