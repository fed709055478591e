import { z } from "zod";
import { amountOf } from "../../ledger/amounts.ts";
import { fitReasons, fitting } from "../../ledger/fit.ts";
import { never, notNow, pass, unchecked } from "../../ledger/verdict.ts";
import { describeTaint, tolerates } from "../../taints.ts";
import { classResource, defineFilter, defineWeigher } from "./machine.ts";

export const machineClass = defineFilter({
  name: "machineclass",
  summary: "Needs the machine's class to exist, and to be among those that the pool offers.",
  reasons: {
    "no-such-class": "the MachineClass {name} does not exist",
    "class-not-offered": "does not offer the class {name}",
  },
  prepare(_, { machineClass: name, isClassKnown }) {
    if (!isClassKnown) return () => never("no-such-class", { name });
    return ({ facts }) => (facts.classes.has(name) ? pass : never("class-not-offered", { name }));
  },
});

export const poolSelector = defineFilter({
  name: "poolselector",
  summary: "Needs every label of `machinePoolSelector`.",
  reasons: { "not-selected": "lacks the label {label} of the machine's pool selector" },
  prepare(_, { poolSelector }) {
    const wanted = Object.entries(poolSelector);
    if (wanted.length === 0) return undefined;
    return ({ labels }) => {
      const missing = wanted.find(([key, value]) => labels.get(key) !== value);
      return missing ? never("not-selected", { label: missing.join("=") }) : pass;
    };
  },
});

export const taint = defineFilter({
  name: "taint",
  summary: "Needs a toleration for each of the pool's taints, whatever its effect.",
  reasons: { tainted: "has the taint {taint}, which the machine does not tolerate" },
  prepare:
    (_, { tolerations }) =>
    ({ facts }) => {
      const taint = facts.taints.find((it) => !tolerates(tolerations, it));
      return taint ? never("tainted", { taint: describeTaint(taint) }) : pass;
    },
});

export const poolAvailable = defineFilter({
  name: "poolavailable",
  summary: "Drops a pool that is being deleted, or whose state or `Ready` condition is not ready.",
  reasons: { closed: "is closed: {why}" },
  prepare:
    () =>
    ({ closed }) =>
      closed ? notNow("closed", { why: closed }) : pass,
});

export const poolCapacity = defineFilter({
  name: "poolcapacity",
  summary: "Needs room in the class's count, and in each capability that the pool reports.",
  reasons: { ...fitReasons, "no-capacity-data": "reports no capacity for this class" },
  prepare(_, machine) {
    const needs = Object.entries(machine.resources);
    return (pool) => {
      const reported = needs.filter(([resource]) => resource in pool.capacity);
      if (reported.length === 0) return unchecked("no-capacity-data");
      const fit = fitting({ ...machine, resources: Object.fromEntries(reported) })(pool);
      return fit.kind === "fit" ? pass : fit;
    };
  },
});

export const leastAllocated = defineWeigher({
  name: "leastallocated",
  summary: "The share of its scarcest resource that the pool has left once the machine is in.",
  prepare(_, { resources, machineClass }) {
    const needs = Object.entries(resources);
    return ({ capacity, free, workloads, held }) => {
      const shares = needs
        .filter(([resource]) => amountOf(capacity, resource) > 0)
        .map(([name, need]) => (amountOf(free, name) - need) / amountOf(capacity, name));
      if (shares.length > 0) return Math.min(...shares);
      // Pools of unknown size come last, and take turns.
      return 1 / (2 + workloads.size + amountOf(held, classResource(machineClass))) - 1;
    };
  },
});

/** Cortex has it as a filter, and its shipped pipeline lists it as a weigher. */
const noop = {
  name: "noop",
  summary: "Does nothing.",
  params: z.looseObject({}),
  prepare: () => undefined,
};

export const [noopFilter, noopWeigher] = [defineFilter(noop), defineWeigher(noop)];
