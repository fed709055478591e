import { type Dice, diceFor } from "../../support/dice.ts";
import { asking, container, merged, podLabels } from "./parts.ts";
import { podRules, type Use, wishes } from "./rules.ts";
import { attachLimits, volumeRules } from "./volume-rules.ts";
import { aWorld, fenceOf, priorities, sharedObjects, type World } from "./worlds.ts";

const rules = { ...podRules, ...volumeRules };
export const ruleNames = Object.keys(rules);

/** These would drown the rule that a case is about, or clash with it in the API server. */
const neverBeside = /gates|missing|one pod|pod-level|spread|preferred/;

/** These seldom make a difference, so they get more cases, with less beside them. */
const subtle =
  /cordoned|ports|running pods|of a term|a spread|pod count|^sidecars|tolerations|overhead|other sched/;
const turns = [...ruleNames, ...ruleNames.filter((rule) => subtle.test(rule))];

function podOf(world: World, name: string, uses: (Use | undefined)[]) {
  const labels = merged({}, ...uses.map((use) => use?.labels));
  const base = { terminationGracePeriodSeconds: 0, containers: [container("main")] };
  const spec = merged(base, ...uses.map((use) => use?.spec));
  return { kind: "Pod", metadata: { name, namespace: world.namespaces[0], labels }, spec };
}

/** Keeps a pod in its world, in one of two ways, so that neither is in every case. */
function fence(dice: Dice, world: World, bySelector: boolean): Use {
  if (bySelector || dice.chance(0.5)) return { spec: { nodeSelector: { world: world.name } } };
  return { spec: { containers: [container("fence", asking({ [fenceOf(world)]: "1" }))] } };
}

/** A pod that is about one rule and has a few others, and its control: the same without that one. */
function aCase(dice: Dice, world: World, name: string, rule: string) {
  const main = rules[rule](dice, world, name);
  const mixable = ruleNames.filter((it) => it !== rule && !neverBeside.test(it));
  if (!rule.includes("spread")) mixable.push("topology spread");
  const isAlone = main.favours || rule === "pod-level requests";
  const others = dice
    .shuffled(isAlone ? [] : mixable)
    .slice(0, dice.between(0, subtle.test(rule) ? 1 : 3))
    .map((other, index) => rules[other](dice, world, `${name}-x${index}`));
  // A preference shows only where no other pulls against it.
  const noise = main.favours
    ? []
    : [{ labels: podLabels(dice) }, dice.maybe(0.2, wishes(dice, world))];
  const rest = [fence(dice, world, Boolean(main.says)), ...noise, ...others];
  return {
    ...{ name, rule, says: main.says, favours: main.favours },
    pod: podOf(world, name, [...rest, main]),
    control: podOf(world, `${name}-control`, [...rest, main.says ? main : main.otherwise]),
    objects: [main, ...others].flatMap((use) => use.objects ?? []),
  };
}

export type Case = ReturnType<typeof aCase>;

/** One node with room for one pod, and pods of different priorities that all want it. */
function aContest(dice: Dice, name: string) {
  const allocatable = { cpu: "1", memory: "1Gi", pods: "110" };
  const status = { allocatable, conditions: [{ type: "Ready", status: "True" }] };
  const node = { kind: "Node", metadata: { name, labels: { world: name } }, status };
  const pods = dice
    .shuffled(priorities)
    .slice(dice.between(0, 2))
    .map((priority, index) => ({
      kind: "Pod",
      metadata: { name: `${name}-${index}`, namespace: "default" },
      spec: {
        terminationGracePeriodSeconds: 0,
        priorityClassName: `priority${priority}`,
        nodeSelector: { world: name },
        containers: [container("main", asking({ cpu: "1" }))],
      },
    }));
  return { name, node, pods };
}

/** A round has one case in each world, so its pods cannot get in each other's way. */
export function generate(seed: number, size: { worlds: number; rounds: number; contests: number }) {
  const dice = diceFor(seed);
  const worlds = Array.from({ length: size.worlds }, (_, index) => aWorld(dice, `w${index}`));
  let turn = 0;
  const rounds = Array.from({ length: size.rounds }, (_, round) =>
    dice
      .shuffled(worlds)
      .map((world) => aCase(dice, world, `${world.name}-c${round}`, turns[turn++ % turns.length])),
  );
  const contests = Array.from({ length: size.contests }, (_, at) => aContest(dice, `contest${at}`));
  const objects = [
    ...sharedObjects,
    ...worlds.flatMap((world) => [...world.objects, ...attachLimits(dice, world)]),
    ...rounds.flat().flatMap((it) => it.objects),
    ...contests.map((it) => it.node),
  ];
  return { objects, rounds, contests };
}
