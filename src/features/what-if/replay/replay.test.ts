import { expect, test } from "vitest";
import { vmDomain } from "../../../core/domains/vms/domain.ts";
import { defineFilter, defineWeigher } from "../../../core/domains/vms/vm.ts";
import { compilePipeline } from "../../../core/engine/pipeline.ts";
import { readHosts } from "./files/hosts-file.ts";
import { readWorkloads } from "./files/workloads-file.ts";
import { replay } from "./replay.ts";
import { reportOf } from "./report/report.ts";
import { summarise } from "./summary.ts";

const firstFit = { schedulingDomain: "nova", type: "filter-weigher" };

function play(hosts, workloads, { spec = firstFit, steps = {}, name = "p", ...options } = {}) {
  const trace = {
    ...readHosts({ file: "hosts", text: hosts }),
    ...readWorkloads({ file: "workloads", text: workloads }),
  };
  const domain = { ...vmDomain, ...steps };
  const run = replay(trace, { domain, pipeline: compilePipeline(name, spec, domain), ...options });
  const where = run.outcomes.map(({ host = "-", cells }) => host + cells.join(""));
  return { trace, run, where, ...summarise(trace, run) };
}

const twoHosts = "name,cpu,memory\nz,4,8Gi\na,4,8Gi";
const rows = (count, row) => Array.from({ length: count }, (_, at) => `\nvm${at},${row}`).join("");

test("ties go to the host that comes first in the file", () => {
  expect(play(twoHosts, `id,cpu,memory${rows(5, "2,1Gi")}`).where).toEqual([..."zzaa-"]);
});

test("a VM takes the cell with more free memory, and gives it back", () => {
  const { where } = play(
    "name,cpu,memory,cells\nh,8,16Gi,2",
    `id,cpu,memory,cells,start,end
    a,1,6Gi,1,0,5
    b,1,4Gi,1,0
    too-wide,2,6Gi,2,1
    too-large,1,5Gi,1,2
    wide,2,8Gi,2,5`,
  );
  expect(where).toEqual(["h0", "h1", "-", "-", "h01"]);
});

test("those that are due leave before others arrive, also one that ends as it starts", () => {
  const vms = "id,cpu,memory,start,end\na,4,1Gi,0,10\nb,4,1Gi,9\nc,4,1Gi,10,10\nd,4,1Gi,10";
  expect(play("name,cpu,memory\nh,4,8Gi", vms).where).toEqual([..."h-hh"]);
});

test("a group binds for as long as its members run, and no longer", () => {
  const { where } = play(
    twoHosts,
    `id,cpu,memory,start,end,group,policy
    a,1,1Gi,0,90000,g,anti-affinity
    b,1,1Gi,50000,,g
    c,1,1Gi,80000,,g
    d,1,1Gi,90000,,g`,
  );
  expect(where).toEqual([..."za-z"]);
});

test("VMs that start together are running, so pack does not spread them as builds", () => {
  const spec = vmDomain.builtIns.get("pack");
  const hosts = "name,cpu,memory\na,64,64Gi\nb,64,64Gi";
  const played = play(hosts, `id,cpu,memory,start${rows(40, "1,1Gi,0")}`, { spec });
  expect(played).toMatchObject({ placed: 40, peakHostsUsed: 1 });
});

test("zones and further resources bind", () => {
  const { where } = play(
    "name,cpu,memory,zone,resources\na,8,8Gi,x\nb,8,8Gi,y\nc,8,8Gi,x,gpu=1",
    "id,cpu,memory,zone,resources\nv,1,1Gi,y\nw,1,1Gi,,gpu=1\nx,1,1Gi,,gpu=1",
    { spec: vmDomain.builtIns.get("keep-order") },
  );
  expect(where).toEqual([..."bc-"]);
});

test("a run may stop at its first refusal, and says why that was", () => {
  const vms = "id,cpu,memory\na,1,6Gi\nb,1,6Gi\nc,1,6Gi\nd,1,1Gi";
  expect(play(twoHosts, vms)).toMatchObject({ placed: 3, refused: 1, memoryAllocatedPct: 81.25 });
  expect(play(twoHosts, vms, { untilRefused: true })).toMatchObject({
    placed: 2,
    refused: 1,
    memoryAllocatedPct: 75,
    firstRefusal: { id: "c", reasons: [{ code: "no-room", resource: "memory", hosts: 2 }] },
  });
});

test("even steps give their plain mean, and nothing after the last arrival counts", () => {
  const vms = "id,cpu,memory,start,end\na,4,2Gi,0,9000\nb,4,2Gi,300,600\nc,4,4Gi,900,1200";
  expect(play(twoHosts, vms)).toMatchObject({
    meanHostsUsed: (1 + 2 + 1 + 2) / 4,
    peakHostsUsed: 2,
    memoryAllocatedPct: 37.5,
    densityPct: expect.closeTo((100 * (2 + 4 + 2 + 6)) / (8 * 6)),
  });
});

test("a burst counts for no longer than it lasts", () => {
  const vms = "id,cpu,memory,start,end\na,4,1Gi,0\nb,4,1Gi,1,2\nc,4,1Gi,3,4\nd,9,1Gi,1000";
  expect(play(twoHosts, vms).meanHostsUsed).toBeCloseTo(1, 2);
});

test("there is no overcommit unless a host has a ratio, and the peak shows it", () => {
  const vms = `id,cpu,memory,cells${rows(6, "2,1Gi,1")}`;
  expect(play("name,cpu,memory,cells\nh,4,8Gi,2", vms).placed).toBe(2);
  expect(play("name,cpu,memory,cells,cpuOvercommit\nh,4,8Gi,2,2", vms)).toMatchObject({
    placed: 4,
    peakOvercommit: { cpu: 2, memory: 0.5 },
  });
});

test("a broken filter ends the run, and a broken weigher is reported", () => {
  const prepare = () => {
    throw new Error("oops");
  };
  const steps = {
    filters: [defineFilter({ name: "f", prepare })],
    weighers: [defineWeigher({ name: "w", prepare })],
  };
  const listing = (listed) =>
    play(twoHosts, "id,cpu,memory\na,1,1Gi", { steps, spec: { ...firstFit, ...listed } });
  expect(() => listing({ filters: [{ name: "f" }] })).toThrow("f failed on a: oops");
  expect([...listing({ weighers: [{ name: "w" }] }).run.failures]).toEqual([["w", "oops"]]);
});

test("in the report names stay text, and nothing is loaded", () => {
  const name = `<img src="x">&'`;
  const { trace, run } = play(twoHosts, "id,cpu,memory\na,1,1Gi\n<script>,9,1Gi", { name });
  const page = reportOf(trace, [run], ["<b>.csv"]);
  expect(page).toContain("&#60;img src=&#34;x&#34;&#62;&#38;&#39; first refused &#60;script&#62;");
  expect(page).not.toMatch(/<(img|script|b|link)\b|https?:\/\/|url\(|NaN/);
});

test.each([
  { clock: "no times", start: () => "", label: ">1,000<" },
  { clock: "seconds", start: (at) => 500 + at * 60, label: ">12 h<" },
  { clock: "dates", start: (at) => new Date(1e12 + at * 6e5).toISOString(), label: ">2001-09-15<" },
  { clock: "one moment", start: () => 7, label: ">0 s<" },
])(
  "the report of a long trace with $clock has an axis, and no more points than fit",
  ({ start, label }) => {
    const vms = Array.from({ length: 1200 }, (_, at) => `vm${at},1,1Gi,${start(at)}`);
    const { trace, run } = play(twoHosts, ["id,cpu,memory,start", ...vms].join("\n"));
    const page = reportOf(trace, [run], []);
    expect(page).toContain(label);
    expect(page).not.toContain("NaN");
    expect(page.length).toBeLessThan(60_000);
  },
);
