import fc from "fast-check";
import { expect, test } from "vitest";
import { Openings } from "../../src/features/binding/openings.ts";
import { aNode, aPod, podWorld } from "../support/pods.ts";
import { runs } from "./runs.ts";

const nodeName = fc.constantFrom("n1", "n2", "n3", "n4");
const labels = fc.record({ app: fc.constantFrom("x", "y") });
const term = fc.record({
  labelSelector: fc.record({ matchLabels: labels }),
  topologyKey: fc.constantFrom("zone", "kubernetes.io/hostname"),
});
const terms = fc.record({ requiredDuringSchedulingIgnoredDuringExecution: fc.tuple(term) });

const node = fc
  .tuple(nodeName, fc.constantFrom("a", "b"), fc.constantFrom("2", "3"))
  .map(([name, zone, cpu]) => aNode(name, { labels: { zone }, allocatable: { cpu } }));

const rule = fc.oneof(
  fc.constant({}),
  fc.constant({ ports: [{ hostPort: 80 }] }),
  fc.record({ affinity: fc.record({ podAffinity: terms }) }),
  fc.record({ affinity: fc.record({ podAntiAffinity: terms }) }),
  term.map((it) => ({
    topologySpreadConstraints: [{ ...it, maxSkew: 1, whenUnsatisfiable: "DoNotSchedule" }],
  })),
);

const pod = fc
  .tuple(fc.nat(7), labels, rule)
  .map(([at, labels, spec]) => aPod(`p${at}`, { labels, requests: { cpu: "1" }, ...spec }));

const boundTo = (it, nodeName) => ({ ...it, spec: { ...it.spec, nodeName } });

const event = fc.oneof(
  { weight: 3, arbitrary: fc.record({ put: node }) },
  { weight: 3, arbitrary: fc.record({ put: fc.tuple(pod, nodeName).map((it) => boundTo(...it)) }) },
  { weight: 3, arbitrary: fc.record({ claim: pod }) },
  { weight: 2, arbitrary: fc.record({ remove: fc.oneof(node, pod) }) },
);

const story = fc.array(fc.tuple(event, pod), { minLength: 10, maxLength: 30 });

/** Plays events, and keeps the objects that would be there if each claim's pod were bound. */
function stage() {
  const world = podWorld();
  const objects = new Map();
  function play({ put, claim, remove }) {
    const subject = put ?? claim ?? remove;
    const { name } = subject.metadata;
    world.ledger.release(`default/${name}`);
    if (put) world.put(put);
    else world.remove(subject);
    const [target] = claim ? world.place(claim).hosts : [];
    if (put || target) objects.set(name, put ?? boundTo(claim, target));
    else objects.delete(name);
  }
  return { world, objects, play };
}

test("indexes that followed any history, with claims, judge as fresh ones do with bound pods", () => {
  const property = fc.property(story, (steps) => {
    const { world, objects, play } = stage();
    for (const [event, probe] of steps) {
      play(event);
      const fresh = podWorld([...objects.values()]);
      expect(world.decide(probe).hosts.toSorted()).toEqual(fresh.decide(probe).hosts.toSorted());
    }
  });
  fc.assert(property, runs(30));
});

test("a node that had no room for a pod is reported open by the time it has", () => {
  const probe = aPod("probe", { requests: { cpu: "2" } });
  const property = fc.property(story, (steps) => {
    const { world, play } = stage();
    const openings = new Openings();
    for (const [event] of steps) {
      const [mark, before] = [openings.survey(world.ledger.hosts), world.decide(probe).hosts];
      play(event);
      openings.survey(world.ledger.hosts);
      const gained = world.decide(probe).hosts.filter((name) => !before.includes(name));
      expect(openings.since(mark)).toEqual(expect.arrayContaining(gained));
    }
  });
  fc.assert(property, runs(30));
});
