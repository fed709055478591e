import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import {
  aMachine,
  aMachineClass,
  aMachinePool,
  counted,
} from "../../../../test/support/machines.ts";
import { compilePipeline } from "../../engine/pipeline.ts";
import { place } from "../../engine/place.ts";
import { requestFor } from "../../engine/request.ts";
import { Ledger } from "../../ledger/ledger.ts";
import { parse } from "../../problems.ts";
import { machineClassKind, machineKind, machinePoolKind } from "../../resources/machine.ts";
import { machineDomain, machinePipeline } from "./domain.ts";
import { workloadOf } from "./machine.ts";
import { PoolBook } from "./pool-book.ts";

function aSite(objects, spec = machineDomain.builtIns.get(machinePipeline)) {
  const ledger = new Ledger(0);
  const book = new PoolBook(ledger);
  const pipeline = compilePipeline(machinePipeline, spec, machineDomain);
  const world = { domain: machineDomain, ledger, knowledge: undefined, now: 0, claimMs: 1000 };
  function put(object) {
    const { kind, metadata } = object;
    if (kind === "Machine") book.setMachine(metadata.name, parse(machineKind.schema, object));
    else if (kind === "MachinePool")
      book.setPool(metadata.name, parse(machinePoolKind.schema, object));
    else book.setClass(metadata.name, parse(machineClassKind.schema, object));
  }
  for (const object of [...objects, aMachineClass("small")]) put(object);
  function decide(machine) {
    const read = parse(machineKind.schema, machine);
    return place(pipeline, requestFor(workloadOf(read.metadata.name, read, book.classes)), world);
  }
  let serial = 0;
  /** Where that many new machines go. */
  const burst = (count: number) =>
    Array.from({ length: count }, () => decide(aMachine(`new-${serial++}`)).hosts[0]);
  return { ledger, book, pipeline, put, decide, burst };
}

const reserved = { key: "reserved", value: "a", effect: "NoSchedule" };
const ready = (status: string) => ({ conditions: [{ type: "Ready", status }] });
const noFigures = { capacity: undefined, allocatable: undefined };
const two = [aMachine("a", { on: "pool" }), aMachine("b", { on: "pool" })];

const rows = [
  ["a ready pool with room", {}, {}, "pass"],
  ["a class that is not offered", { room: { large: 4 } }, {}, "never class-not-offered"],
  ["a class that does not exist", { room: { huge: 4 } }, { of: "huge" }, "never no-such-class"],
  [
    "a selector that matches",
    { labels: { a: "1", b: "2" } },
    { machinePoolSelector: { a: "1" } },
    "pass",
  ],
  [
    "a selector that half matches",
    { labels: { a: "1" } },
    { machinePoolSelector: { a: "1", b: "" } },
    "never not-selected",
  ],
  ["a taint", { taints: [reserved] }, {}, "never tainted"],
  ["a soft taint", { taints: [{ ...reserved, effect: "PreferNoSchedule" }] }, {}, "never tainted"],
  ["a tolerated taint", { taints: [reserved] }, { tolerations: [reserved] }, "pass"],
  [
    "another value",
    { taints: [reserved] },
    { tolerations: [{ ...reserved, value: "b" }] },
    "never tainted",
  ],
  [
    "a toleration of all",
    { taints: [reserved] },
    { tolerations: [{ operator: "Exists" }] },
    "pass",
  ],
  ...["Pending", "Error", "Offline"].map((state) => [state, { state }, {}, "not-now closed"]),
  ["no state", { state: undefined }, {}, "pass"],
  ["a ready condition", ready("True"), {}, "pass"],
  ["a silent pool", ready("Unknown"), {}, "not-now closed"],
  ["the last place", { room: { small: 3 } }, {}, "pass"],
  ["a full pool that has not counted yet", { room: { small: 2 } }, {}, "not-now no-room"],
  [
    "machines counted by both",
    { room: { small: 3 }, allocatable: counted({ small: 1 }) },
    {},
    "pass",
  ],
  ["a pool that says it is full", { allocatable: counted({ small: 0 }) }, {}, "not-now no-room"],
  [
    "no capacity but allocatable",
    { room: { small: 2 }, capacity: undefined },
    {},
    "not-now no-room",
  ],
  ["a count of none", { room: { small: 0 } }, {}, "never too-small"],
  ["memory that just fits", { ...noFigures, capacity: { memory: "12Gi" } }, {}, "pass"],
  [
    "too few CPUs beside a count",
    { capacity: { ...counted({ small: 9 }), cpu: "5" } },
    {},
    "not-now no-room",
  ],
  ["no figures", noFigures, {}, "unchecked no-capacity-data"],
];

const cortexPipeline = { schedulingDomain: "machines", weighers: [{ name: "noop" }] };

test.each(rows)("%s, whatever the pipeline lists", (_, pool, machine, verdict) => {
  for (const spec of [undefined, cortexPipeline]) {
    const site = aSite([aMachinePool("pool", pool), ...two], spec);
    const { explanation, hosts } = site.decide(aMachine("new", machine));
    const [reason] = explanation.reasons;
    expect(reason ? `${reason.kind} ${reason.code}` : "pass").toBe(verdict);
    expect(hosts).toEqual(/^(pass|unchecked)/.test(verdict) ? ["pool"] : []);
    expect(site.pipeline.brokenWeighers).toEqual([]);
  }
});

test("a pool that is being deleted takes nothing", () => {
  const metadata = { name: "pool", deletionTimestamp: "2030-01-01T00:00:00Z" };
  expect(aSite([{ ...aMachinePool("pool"), metadata }]).burst(1)).toEqual([undefined]);
});

test("a burst fills pools evenly by their size, and no further", () => {
  const site = aSite([aMachinePool("a", { room: { small: 2 } }), aMachinePool("b")]);
  expect(site.burst(7)).toEqual(["b", "a", "b", "b", "a", "b", undefined]);
});

test("pools of unknown size come last, and take turns", () => {
  const pools = [aMachinePool("a", noFigures), aMachinePool("b", noFigures)];
  const site = aSite([...pools, aMachinePool("c", { room: { small: 1 } })]);
  expect(site.burst(5)).toEqual(["c", "a", "b", "a", "b"]);
});

test("classes share the CPUs and memory that a pool reports, and claims count in them", () => {
  const pool = aMachinePool("pool", { capacity: { ...counted({ small: 9 }), cpu: "12" } });
  const large = aMachineClass("large", { cpu: "8" });
  const site = aSite([pool, aMachine("old", { of: "large", on: "pool" }), large]);
  expect(site.burst(3)).toEqual(["pool", "pool", undefined]);
});

test("a claim ends as its machine shows up, and the room returns when that is gone", () => {
  const site = aSite([aMachinePool("pool", { room: { small: 1 } })]);
  site.decide(aMachine("first"));
  site.put(aMachine("first", { on: "pool" }));
  expect(site.ledger.claims.size).toBe(0);
  expect(site.burst(1)).toEqual([undefined]);
  site.book.setMachine("first", undefined);
  expect(site.burst(1)).toEqual(["pool"]);
});

test("machines count in a pool that is listed after them", () => {
  const site = aSite([...two, aMachinePool("pool", { room: { small: 3 } })]);
  expect(site.burst(2)).toEqual(["pool", undefined]);
  site.book.setPool("pool", undefined);
  expect(site.ledger.hosts).toEqual([]);
});

test("the manual has a row for every step", () => {
  const page = readFileSync(new URL("../../../../docs/machines.md", import.meta.url), "utf8");
  for (const { name } of [...machineDomain.filters, ...machineDomain.weighers]) {
    expect(page).toContain(`| \`${name}\` `);
  }
});
