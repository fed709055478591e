import { afterAll, beforeAll, expect, test } from "vitest";
import { Census } from "../property/census.ts";
import { runs } from "../property/runs.ts";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { type Case, generate, ruleNames } from "./oracle/cases.ts";
import { startOracle } from "./oracle/kube.ts";
import { benchFor, furnish, patienceMs, startProvisioner } from "./oracle/trial.ts";
import { type Cluster, startCluster } from "./support/cluster.ts";
import { forAll, scheduledCondition } from "./support/objects.ts";

const { seed, numRuns } = runs(16);
const { objects, rounds, contests } = generate(seed, { worlds: 70, rounds: numRuns, contests: 20 });
const cases = rounds.flat();
const contenders = contests.flatMap(({ pods }) => pods);

/** How often each rule has to make the difference. */
const leastDecided = 3;

type Answer = { feasible: string[]; node: string | undefined; message?: string };
type Answers = { byCase: Map<string, Answer>; winners: string[] };

const census = new Census();
let kube: Answers;
let berth: Answers;

/** Whether the rule changed what kube-scheduler does, by its own word. */
function hasDecided({ says, favours }: Case, { feasible, node }: Answer, control: Answer) {
  if (says) return says.test(control.message);
  if (favours) return favours.includes(node) && feasible.some((it) => !favours.includes(it));
  return `${feasible}` !== `${control.feasible}`;
}

async function askKubeScheduler(cluster: Cluster): Promise<Answers> {
  const { now, submit, answered, withdraw } = await benchFor(cluster, "default-scheduler");
  await submit(contenders);
  const { feasible, chosen, stop } = await startOracle(cluster);
  await answered(contenders);
  await withdraw(contenders);
  const winners = contests.map(({ name }) => [...chosen].find(([, node]) => node === name)?.[0]);

  const answerTo = (pod): Answer => ({
    feasible: feasible.get(pod.metadata.name) ?? [],
    node: chosen.get(pod.metadata.name),
    message: scheduledCondition(now(pod)).message,
  });
  const byCase = new Map<string, Answer>();
  for (const round of rounds) {
    const unproven = round.filter(({ rule }) => census.rarerThan(leastDecided, [rule]).length > 0);
    const [controls, pods] = [unproven.map((it) => it.control), round.map((it) => it.pod)];
    // The controls go first, since a chosen node is taken for a moment.
    for (const batch of [controls, pods]) {
      await submit(batch);
      await answered(batch);
    }
    for (const { name, pod } of round) byCase.set(name, answerTo(pod));
    for (const it of unproven) {
      census.note(it.rule, hasDecided(it, answerTo(it.pod), answerTo(it.control)));
    }
    await withdraw([...controls, ...pods]);
  }
  await stop("SIGKILL");
  return { byCase, winners };
}

async function askBerth(cluster: Cluster): Promise<Answers> {
  const { now, submit, answered, withdraw } = await benchFor(cluster, "berth");
  await submit(contenders);
  const provisionFor = await startProvisioner(cluster);
  const server = await startBerth({ args: ["--kubeconfig", cluster.kubeconfig] });
  await answered(contenders);
  const winners = contests.map(
    ({ pods }) => pods.find((pod) => now(pod).spec.nodeName)?.metadata.name,
  );
  await withdraw(contenders);

  const byCase = new Map<string, Answer>();
  for (const round of rounds) {
    const pods = round.map((it) => it.pod);
    await submit(pods);
    // The others may be waiting for a volume, which comes once their decisions are read.
    await answered(pods.filter(({ spec }) => !spec.volumes));
    const feasible = new Map<string, string[]>();
    await forAll(round, async ({ name, pod }) => {
      const decision = () => server.explain(now(pod).metadata.uid);
      const { explanation } = await eventually(decision, patienceMs);
      feasible.set(name, explanation.best.map(({ host }) => host).sort());
    });
    // A volume made for a pod that was refused would change its case.
    provisionFor(round.filter(({ name }) => feasible.get(name).length > 0));
    await answered(pods);
    for (const { name, pod } of round) {
      const { message } = scheduledCondition(now(pod));
      byCase.set(name, { feasible: feasible.get(name), node: now(pod).spec.nodeName, message });
    }
    await withdraw(pods);
  }
  return { byCase, winners };
}

beforeAll(async () => {
  const cluster = await startCluster();
  await cluster.installCrds("deploy/chart/definitions");
  await furnish(cluster, objects);
  kube = await askKubeScheduler(cluster);
  berth = await askBerth(cluster);
}, 120_000 * numRuns);

afterAll(cleanUp);

/** The first few cases in which the two answers do not go together, with all there is to know. */
function disagreements(agree: (theirs: Answer, ours: Answer, it: Case) => boolean) {
  const found = cases
    .map((it) => ({ it, kube: kube.byCase.get(it.name), berth: berth.byCase.get(it.name) }))
    .filter(({ it, kube, berth }) => !agree(kube, berth, it));
  return found
    .slice(0, 3)
    .map(({ it: { rule, pod }, ...answers }) =>
      JSON.stringify({ of: found.length, rule, ...answers, pod }),
    );
}

test("Berth binds a pod exactly when kube-scheduler would", () => {
  expect(disagreements((theirs, ours) => !theirs.node === !ours.node)).toEqual([]);
});

test("each one's node is among the other's feasible ones", () => {
  const accepts = (one: Answer, { node }: Answer) => !node || one.feasible.includes(node);
  expect(disagreements((a, b) => accepts(a, b) && accepts(b, a))).toEqual([]);
});

test("both find the very same nodes feasible", () => {
  expect(disagreements((a, b) => `${a.feasible}` === `${b.feasible}`)).toEqual([]);
});

test("Berth meets a preferred node affinity whenever kube-scheduler does", () => {
  const keepsUp = (theirs: Answer, ours: Answer, { favours }: Case) =>
    !favours?.includes(theirs.node) || favours.includes(ours.node);
  expect(disagreements(keepsUp)).toEqual([]);
});

test("both give the last room to the same pod, which is often not the first one made", () => {
  expect(berth.winners).toEqual(kube.winners);
  expect(kube.winners.filter((name) => !name.endsWith("-0")).length).toBeGreaterThan(5);
});

test("every rule decides some of the cases, and both outcomes are common", () => {
  expect(cases.length).toBeGreaterThanOrEqual(1000);
  expect(census.rarerThan(leastDecided, ruleNames)).toEqual([]);
  const placed = [...kube.byCase.values()].filter(({ node }) => node).length / cases.length;
  expect(placed).toBeGreaterThan(0.3);
  expect(placed).toBeLessThan(0.7);
});
