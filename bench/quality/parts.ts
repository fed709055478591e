import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import type { VmTerms } from "../../src/core/domains/vms/vm.ts";
import type { Pipeline } from "../../src/core/engine/pipeline.ts";
import { PipelineBook } from "../../src/runtime/scheduler/pipeline-book.ts";
import { median, printTable } from "../measure.ts";
import { agrees, baselines, type Result } from "./baselines.ts";
import { pipelineOf } from "./peers.ts";
import { play } from "./play.ts";
import { fillScenarios, roomyScenarios, type Scenario, tightScenarios } from "./traces.ts";

const sum = (values: readonly number[]) => values.reduce((a, b) => a + b);
const mean = (values: readonly number[]) => sum(values) / values.length;

function resultOf(pipeline: Pipeline<VmTerms>): Result {
  const [fill, tight, roomy] = [fillScenarios, tightScenarios, roomyScenarios].map((scenarios) =>
    scenarios().map((scenario) => play(scenario, pipeline)),
  );
  if (roomy.some((run) => run.refused > 0)) throw new Error("the roomy fleet refused a VM");
  return {
    fillPlaced: fill.map((run) => run.placed),
    fillMemoryPct: mean(fill.map((run) => run.memoryAllocatedPct)),
    tightRefused: sum(tight.map((run) => run.refused)),
    roomyHosts: mean(roomy.map((run) => run.meanHostsUsed)),
  };
}

function rowOf(policy: string, ...results: Result[]) {
  const each = (cell: (result: Result) => string) => results.map(cell).join(", ");
  return {
    Policy: policy,
    "Fill, VMs": each((it) => it.fillPlaced.join("/")),
    "Fill, memory %": each((it) => it.fillMemoryPct.toFixed(2)),
    "Tight, refused": each((it) => `${it.tightRefused}`),
    "Roomy, hosts": each((it) => it.roomyHosts.toFixed(2)),
  };
}

export function quality() {
  const pack = new PipelineBook(vmDomain).ready("pack");
  const simple = [...baselines.values()];
  const best = {
    ...simple.reduce((a, b) => (b.fillMemoryPct > a.fillMemoryPct ? b : a)),
    tightRefused: Math.min(...simple.map((it) => it.tightRefused)),
    roomyHosts: Math.min(...simple.map((it) => it.roomyHosts)),
  };
  printTable("Placement quality, with every answer checked (goals: 82 or more, 130, under 106)", [
    rowOf("pack", resultOf(pack)),
    rowOf("best baseline of each", best),
  ]);
  scaling(pack);
}

export function qualityOfPeers() {
  const rows = [...baselines].map(([policy, baseline]) => {
    const result = resultOf(pipelineOf(policy));
    const row = rowOf(policy, result, baseline);
    const isNear = agrees(policy, result, baseline);
    if (!isNear) process.exitCode = 1;
    console.error(Object.values(row).join(" | "));
    return { ...row, Agrees: isNear ? "yes" : "NO" };
  });
  printTable("The peers' policies: replay, and the baseline", rows);
}

/** One shard of the roomy fleet, and its first tenth before and after. */
function scaling(pipeline: Pipeline<VmTerms>) {
  const [whole] = roomyScenarios();
  const tenth = { ...whole, vms: whole.vms.slice(0, whole.vms.length / 10) };
  const cpuSeconds = (scenario: Scenario) => play(scenario, pipeline).cpuSeconds;
  const [before, long, ...after] = [tenth, whole, tenth, tenth].map(cpuSeconds);
  const short = median([before, ...after]);
  const row = ({ vms }: Scenario, seconds: number) => ({
    VMs: vms.length,
    Events: vms.length + vms.filter(({ end = Infinity }) => end <= vms.at(-1).start).length,
    "CPU s": seconds,
    "µs a VM": (seconds * 1e6) / vms.length,
    Ratio: seconds / short,
  });
  printTable("Replay's cost, with reading the files (goal: a ratio of at most 15)", [
    row(tenth, short),
    row(whole, long),
  ]);
}
