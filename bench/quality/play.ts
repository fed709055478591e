import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import type { VmTerms } from "../../src/core/domains/vms/vm.ts";
import type { Pipeline } from "../../src/core/engine/pipeline.ts";
import { readHosts } from "../../src/features/what-if/replay/files/hosts-file.ts";
import { readWorkloads } from "../../src/features/what-if/replay/files/workloads-file.ts";
import { replay } from "../../src/features/what-if/replay/replay.ts";
import { summarise } from "../../src/features/what-if/replay/summary.ts";
import { audit } from "./checker.ts";
import { filesOf, type Scenario } from "./traces.ts";

/** What `berth replay` does with the scenario's files, and then the checker. */
export function play(scenario: Scenario, pipeline: Pipeline<VmTerms>) {
  const files = filesOf(scenario);
  const began = process.cpuUsage();
  const trace = {
    ...readHosts({ file: "hosts", text: files.hosts }),
    ...readWorkloads({ file: "workloads", text: files.workloads }),
  };
  const run = replay(trace, { domain: vmDomain, pipeline, untilRefused: scenario.untilRefused });
  const summary = summarise(trace, run);
  const { user, system } = process.cpuUsage(began);
  for (const [step, why] of run.failures) throw new Error(`${step} failed: ${why}`);

  const counted = audit(scenario, run.outcomes);
  const measures = ["placed", "refused", "memoryAllocatedPct"];
  if (!scenario.untilRefused) measures.push("meanHostsUsed");
  for (const measure of measures) {
    if (Math.abs(summary[measure] - counted[measure]) < 0.02) continue;
    throw new Error(
      `${measure} is ${summary[measure]}, and the checker counts ${counted[measure]}`,
    );
  }
  return { ...summary, cpuSeconds: (user + system) / 1e6 };
}
