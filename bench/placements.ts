import { cleanUp } from "../test/support/berth.ts";
import { extraSpecs } from "./fleet.ts";
import { generalPurpose } from "./general-purpose.ts";
import { cpuMsPerCall, percentile, printTable, repeated, send } from "./measure.ts";
import { startLoaded } from "./servers.ts";

export const placementBody = JSON.stringify({
  resources: { cpu: 2, memory: "4Gi" },
  zone: "az-a",
  project: "project",
  extraSpecs,
  pipeline: generalPurpose.metadata.name,
});

export async function placements() {
  const rows = [];
  let smallerCpuMs: number | undefined;
  for (const [hostCount, calls] of [
    [1000, 2000],
    [10_000, 1000],
    [100_000, 200],
  ] as const) {
    // Few VMs a host keep the largest fleet quick to load. A decision reads none of them.
    const berth = await startLoaded(hostCount, 4);
    async function place() {
      const answer = await send("POST", `${berth.url}/v1/placements`, placementBody);
      if (JSON.parse(`${answer}`).hosts.length === 0) throw new Error("a VM was refused");
    }
    await repeated(calls / 2, 1, place);
    const { cpuMs, latenciesMs } = await cpuMsPerCall(berth, calls, place);
    const { perSecond } = await repeated(calls, 8, place);
    rows.push({
      Hosts: hostCount,
      "p50, ms": percentile(latenciesMs, 0.5),
      "p99, ms": percentile(latenciesMs, 0.99),
      "Decisions/s": perSecond,
      "CPU ms": cpuMs,
      "Times the row above": smallerCpuMs ? cpuMs / smallerCpuMs : "",
    });
    smallerCpuMs = cpuMs;
    await cleanUp();
  }
  printTable("/v1/placements (goal: at most 15 times the cost for 10 times the hosts)", rows);
}
