// The pieces of a pod, as Kubernetes' API reference gives them. Few values, so that they collide.
import type { Dice } from "../../support/dice.ts";

export const hostname = "kubernetes.io/hostname";
export const apps = ["web", "db", "cache"];
export const zones = ["a", "b", "c"];
export const gpu = "example.com/gpu";

/** What a world's pods need to know of it. Its keys are its own, so no domain spans two worlds. */
export const namesOf = (name: string) => ({
  name,
  namespaces: [`${name}-red`, `${name}-blue`],
  zoneKey: `${name}.test/zone`,
  rackKey: `${name}.test/rack`,
});
export type Names = ReturnType<typeof namesOf>;

export const container = (name: string, more = {}) => ({ name, image: "none", ...more });

/** Limits as well, since extended resources and huge pages need them. */
export const asking = (requests: object) => ({ resources: { requests, limits: requests } });

/** Mostly on a grid, so that exact fits are common, and sometimes just over it. */
export const cpu = (dice: Dice, most = 8) =>
  `${500 * dice.between(1, most) + (dice.maybe(0.15, 1) ?? 0)}m`;

export const memory = (dice: Dice, most = 8) =>
  dice.pick(
    `${dice.between(1, most)}Gi`,
    `${dice.between(1, most)}Gi`,
    `${dice.between(1, most)}G`,
  );

export const podLabels = (dice: Dice) => ({
  app: dice.maybe(0.9, dice.pick(...apps)),
  revision: dice.maybe(0.8, dice.pick("1", "2")),
});

export const hostPort = (dice: Dice) => ({
  containerPort: 80,
  hostPort: dice.pick(8080, 8080, 9090),
  protocol: dice.pick(undefined, "TCP", "TCP", "UDP"),
  hostIP: dice.pick(undefined, undefined, "0.0.0.0", "127.0.0.1", "127.0.0.2"),
});

export const taint = (dice: Dice) => ({
  key: dice.pick("dedicated", "flaky"),
  value: dice.pick(undefined, "x", "y"),
  effect: dice.pick("NoSchedule", "NoSchedule", "NoExecute", "PreferNoSchedule"),
});

export function toleration(dice: Dice) {
  const { key, value, effect } = taint(dice);
  const match = dice.pick<object>(
    { key, value },
    { key, value, operator: "Equal" },
    { key, operator: "Exists" },
    { operator: "Exists" },
  );
  return { ...match, effect: dice.maybe(0.6, effect) };
}

export function nodeRequirement(dice: Dice, { zoneKey }: Names) {
  return dice.pick<object>(
    { key: zoneKey, operator: dice.pick("In", "NotIn"), values: dice.some(zones) },
    { key: "disk", operator: dice.pick("In", "NotIn"), values: [dice.pick("ssd", "hdd")] },
    { key: dice.pick("disk", zoneKey), operator: dice.pick("Exists", "DoesNotExist") },
    { key: "generation", operator: dice.pick("Gt", "Lt"), values: [dice.pick("2", "3", "10")] },
  );
}

export const ofApp = (app: string) => ({ matchLabels: { app } });

export function podSelector(dice: Dice) {
  const where = (key: string, operator: string, values?: string[]) => ({
    matchExpressions: [{ key, operator, values }],
  });
  if (dice.chance(0.5)) return ofApp(dice.pick(...apps));
  return dice.pick<object | undefined>(
    where("app", "In", dice.some(apps)),
    where("app", "NotIn", dice.some(apps)),
    where("revision", dice.pick("Exists", "DoesNotExist")),
    { ...ofApp(dice.pick(...apps)), ...where("revision", "In", ["1"]) },
    // An empty selector matches every pod, and an absent one none.
    dice.pick({}, undefined),
  );
}

export const topologyKey = (dice: Dice, { zoneKey, rackKey }: Names) =>
  dice.pick(hostname, zoneKey, zoneKey, rackKey);

export function namespaceScope(dice: Dice, { name, namespaces }: Names) {
  const team = (value: string) => ({ matchLabels: { world: name, team: value } });
  return dice.pick<object>(
    { namespaces: dice.some(namespaces) },
    { namespaceSelector: team(dice.pick("red", "blue")) },
    { namespaceSelector: { matchLabels: { world: name } } },
    { namespaces: [namespaces[0]], namespaceSelector: team("blue") },
  );
}

export function affinityTerm(dice: Dice, names: Names) {
  const term = { labelSelector: podSelector(dice), topologyKey: topologyKey(dice, names) };
  // Every namespace, but by a key that other worlds lack.
  if (dice.chance(0.1)) return { ...term, namespaceSelector: {}, topologyKey: names.zoneKey };
  return { ...term, ...dice.maybe(0.3, namespaceScope(dice, names)) };
}

export const required = (kind: string, terms: unknown) => ({
  affinity: { [kind]: { requiredDuringSchedulingIgnoredDuringExecution: terms } },
});

export const preferred = (kind: string, terms: unknown) => ({
  affinity: { [kind]: { preferredDuringSchedulingIgnoredDuringExecution: terms } },
});

function merge(a, b) {
  if (a === undefined || b === undefined) return a ?? b;
  if (Array.isArray(a)) return [...a, ...b];
  if (typeof a !== "object") return b;
  const keys = Object.keys({ ...a, ...b });
  return Object.fromEntries(keys.map((key) => [key, merge(a[key], b[key])]));
}

/** Objects are merged and lists are joined. Otherwise the last word counts. */
export const merged = (...parts) => parts.reduce(merge);
