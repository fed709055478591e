import type { Dice } from "../../support/dice.ts";
import {
  affinityTerm,
  apps,
  asking,
  container,
  cpu,
  gpu,
  hostPort,
  memory,
  namespaceScope,
  nodeRequirement,
  ofApp,
  podLabels,
  podSelector,
  preferred,
  required,
  toleration,
  topologyKey,
  zones,
} from "./parts.ts";
import { smallestNodeCpus, type World } from "./worlds.ts";

/** One use of a rule: what it adds to a pod, and how to tell that it made a difference. */
export type Use = {
  spec?: object;
  labels?: object;
  /** What the pod has in its place when the rule is taken out. By default nothing. */
  otherwise?: Pick<Use, "spec" | "labels">;
  /** For a rule that no pod can do without: the words with which kube-scheduler applies it. */
  says?: RegExp;
  /** For a preference: the nodes that meet it. */
  favours?: string[];
  objects?: object[];
};

/** `id` is a name that no other case has. */
export type Rule = (dice: Dice, world: World, id: string) => Use;

const requesting = (name: string, requests: object): Use => ({
  spec: { containers: [container(name, asking(requests))] },
});

const sidecar = (name: string, more: object) =>
  container(name, { ...more, restartPolicy: "Always" });

const tolerateAll = { tolerations: [{ operator: "Exists" }] };

const resourceRules: Record<string, Rule> = {
  cpu: (dice) => requesting("cpu", { cpu: cpu(dice, 10) }),
  memory: (dice) => requesting("memory", { memory: memory(dice, 10) }),
  "extended resource": (dice) => requesting("gpu", { [gpu]: `${dice.between(1, 3)}` }),
  "ephemeral storage": (dice) => requesting("disk", { "ephemeral-storage": memory(dice) }),
  "huge pages": (dice) =>
    requesting("pages", { "hugepages-2Mi": memory(dice, 2).replace(/G$/, "Gi"), memory: "2Gi" }),
  // Any node would take it if it were empty.
  "pods of other schedulers": () => requesting("small", { cpu: `${smallestNodeCpus}` }),
  "pod count": () => ({ says: /Too many pods/ }),
  "init containers": (dice) => ({
    spec: {
      initContainers: dice.times(1, 2, (index) =>
        container(`init-${index}`, asking({ cpu: cpu(dice), memory: memory(dice) })),
      ),
    },
  }),
  sidecars(dice) {
    const [side, setup] = [asking({ cpu: cpu(dice, 4) }), asking({ cpu: cpu(dice, 5) })];
    const containers = [container("served", asking({ cpu: cpu(dice, 3) }))];
    const isFirst = dice.chance(0.5);
    const beside = (it: object) => {
      const initContainers = [it, container("setup", setup)];
      return { containers, initContainers: isFirst ? initContainers : initContainers.reverse() };
    };
    return {
      spec: beside(sidecar("side", side)),
      otherwise: { spec: beside(container("side", side)) },
    };
  },
  overhead(dice) {
    const { spec } = requesting("boxed", { cpu: cpu(dice, 6), memory: memory(dice, 4) });
    return { spec: { ...spec, runtimeClassName: "sandboxed" }, otherwise: { spec } };
  },
  "pod-level requests": (dice) => ({
    spec: { resources: { requests: { cpu: cpu(dice), memory: dice.maybe(0.5, memory(dice)) } } },
  }),
};

const nodeTerms = (terms: object[]) => required("nodeAffinity", { nodeSelectorTerms: terms });

const nodeRules: Record<string, Rule> = {
  "node selector": (dice, { zoneKey }) => ({
    spec: {
      nodeSelector: dice.pick(
        { disk: dice.pick("ssd", "hdd") },
        { [zoneKey]: dice.pick(...zones), disk: dice.maybe(0.3, "ssd") },
      ),
    },
  }),
  "required node affinity": (dice, world) => ({
    spec: nodeTerms(
      dice.times(1, 2, () => ({
        // A term with nothing in it matches no node.
        matchExpressions: dice.times(dice.chance(0.1) ? 0 : 1, 2, () =>
          nodeRequirement(dice, world),
        ),
      })),
    ),
  }),
  "node affinity by name"(dice, world) {
    const byName = () => ({
      matchFields: [
        {
          key: "metadata.name",
          operator: dice.pick("In", "NotIn"),
          values: [dice.pick(...world.nodeNames)],
        },
      ],
      matchExpressions: dice.maybe(0.3, [nodeRequirement(dice, world)]),
    });
    return { spec: nodeTerms(dice.times(1, 2, byName)) };
  },
  "preferred node affinity"(dice, { nodes }) {
    const disk = dice.pick("ssd", "hdd");
    const preference = { matchExpressions: [{ key: "disk", operator: "In", values: [disk] }] };
    const favoured = nodes.filter(({ metadata }) => metadata.labels.disk === disk);
    return {
      spec: {
        ...preferred("nodeAffinity", [{ weight: dice.between(1, 100), preference }]),
        tolerations: [{ operator: "Exists", effect: "PreferNoSchedule" }],
      },
      favours: favoured.map(({ metadata }) => metadata.name),
    };
  },
  taints: () => ({
    otherwise: {
      spec: { tolerations: ["dedicated", "flaky"].map((key) => ({ key, operator: "Exists" })) },
    },
  }),
  tolerations: (dice) => ({ spec: { tolerations: dice.times(1, 3, () => toleration(dice)) } }),
  "cordoned nodes": () => ({
    spec: { tolerations: [{ key: "node.kubernetes.io/unschedulable", operator: "Exists" }] },
  }),
  "host ports": (dice) => ({
    spec: { containers: [container("listener", { ports: [hostPort(dice)] })] },
  }),
  "host ports of sidecars"(dice) {
    const listener = { ports: [hostPort(dice)] };
    return {
      spec: { initContainers: [sidecar("proxy", listener)] },
      otherwise: { spec: { initContainers: [container("proxy", listener)] } },
    };
  },
  "scheduling gates": () => ({ spec: { schedulingGates: [{ name: "example.com/wait" }] } }),
};

/** A term with a detail, beside the same term without it. */
const detailOf = (wrap: (term: object) => object, term: object, detail: object, labels = {}) => ({
  spec: wrap({ ...term, ...detail }),
  labels,
  otherwise: { spec: wrap(term), labels },
});

const plainTerm = (dice: Dice, world: World, app = dice.pick(...apps)) => ({
  labelSelector: ofApp(app),
  topologyKey: topologyKey(dice, world),
});

const eitherAffinity = (dice: Dice) => {
  const kind = dice.pick("podAffinity", "podAntiAffinity");
  return (term: object) => required(kind, [term]);
};

const affinityRules: Record<string, Rule> = {
  "pod affinity": (dice, world) => ({
    spec: required(
      "podAffinity",
      dice.times(1, 2, () => affinityTerm(dice, world)),
    ),
  }),
  "pod anti-affinity": (dice, world) => ({
    spec: required(
      "podAntiAffinity",
      dice.times(1, 2, () => affinityTerm(dice, world)),
    ),
  }),
  "the first pod of a series"(dice, world) {
    const spec = required("podAffinity", [plainTerm(dice, world, "new")]);
    return { spec, labels: { app: "new" }, otherwise: { spec } };
  },
  "anti-affinity of running pods": (dice) => ({
    labels: podLabels(dice),
    spec: tolerateAll,
    says: /existing pods anti-affinity/,
  }),
  "namespaces of a term": (dice, world) =>
    detailOf(eitherAffinity(dice), plainTerm(dice, world), namespaceScope(dice, world)),
  "label keys of a term": (dice, world) =>
    detailOf(
      eitherAffinity(dice),
      { ...plainTerm(dice, world), namespaces: world.namespaces },
      { [dice.pick("matchLabelKeys", "mismatchLabelKeys")]: ["revision"] },
      { revision: dice.pick("1", "2") },
    ),
};

const spreading = (constraint: object) => ({ topologySpreadConstraints: [constraint] });

/** It counts nearly every pod, since a world has few. */
const broadSpread = (dice: Dice, world: World) => ({
  maxSkew: dice.pick(1, 1, 2),
  topologyKey: topologyKey(dice, world),
  whenUnsatisfiable: "DoNotSchedule",
  labelSelector: { matchExpressions: [{ key: "app", operator: "Exists" }] },
});

function spreadDetail(detail: object, beside = (_: Dice): object => ({})): Rule {
  return (dice, world) => {
    const rest = beside(dice);
    const wrap = (constraint: object) => ({ ...spreading(constraint), ...rest });
    const constraint = { ...broadSpread(dice, world), topologyKey: world.zoneKey };
    return detailOf(wrap, constraint, detail, { app: "web", revision: "1" });
  };
}

const spreadRules: Record<string, Rule> = {
  "topology spread": (dice, world) => ({
    spec: {
      topologySpreadConstraints: dice.some([world.zoneKey, world.rackKey]).map((topologyKey) => ({
        ...broadSpread(dice, world),
        ...dice.maybe(0.6, { labelSelector: podSelector(dice) }),
        topologyKey,
      })),
    },
  }),
  "skew of a spread"(dice, world) {
    const wrap = (constraint: object) => ({ ...spreading(constraint), ...tolerateAll });
    return detailOf(wrap, { ...broadSpread(dice, world), maxSkew: 99 }, { maxSkew: 1 });
  },
  "least domains of a spread": (dice, world, id) =>
    spreadDetail({ minDomains: dice.pick(3, 4, 4) })(dice, world, id),
  "label keys of a spread": spreadDetail({ matchLabelKeys: ["revision"] }),
  "node affinity in a spread": spreadDetail({ nodeAffinityPolicy: "Ignore" }, (dice) => ({
    nodeSelector: { disk: dice.pick("ssd", "hdd") },
  })),
  "taints in a spread": spreadDetail({ nodeTaintsPolicy: "Honor" }),
};

export const podRules = { ...resourceRules, ...nodeRules, ...affinityRules, ...spreadRules };

/** Wishes, which must never cost a pod a node. */
export function wishes(dice: Dice, world: World): Use {
  const term = { weight: dice.between(1, 100), podAffinityTerm: affinityTerm(dice, world) };
  const spread = { ...broadSpread(dice, world), whenUnsatisfiable: "ScheduleAnyway" };
  return {
    spec: dice.pick<object>(
      preferred(dice.pick("podAffinity", "podAntiAffinity"), [term]),
      spreading(spread),
    ),
  };
}
