import { setTimeout as sleep } from "node:timers/promises";
import { cleanUp, eventually, launch } from "../test/support/berth.ts";
import { aMetric, aPrometheusSecret, byLabel, whenReason } from "../test/support/knowledge.ts";
import { aPipeline } from "../test/support/resources.ts";
import {
  type Process,
  percentile,
  printTable,
  probed,
  repeated,
  send,
  usageOf,
} from "./measure.ts";
import { startLoaded } from "./servers.ts";

const laterSyncs = 3;

const env = {
  NODE_OPTIONS: `${probed.NODE_OPTIONS} --import=${new URL("stall-probe.js", import.meta.url)}`,
};

/** With the longest stall since the last call. */
async function usageAndStall(server: Process) {
  const usage = await usageOf(server);
  const serial = server.lines.filter((line) => line.startsWith("usage ")).length;
  const [, stallMs] = await server.lineMatching(new RegExp(`^stall ${serial} (.*)`));
  return { ...usage, stallMs: Number(stallMs) };
}

/** A placement every 20 ms or so, for as long as the work takes. */
async function latenciesDuring(work: Promise<unknown>, place: () => Promise<unknown>) {
  let isDone = false;
  const done = work.finally(() => (isDone = true));
  const latenciesMs: number[] = [];
  while (!isDone) {
    latenciesMs.push(...(await repeated(1, 1, place)).latenciesMs);
    await sleep(20);
  }
  await done;
  return latenciesMs;
}

async function extractFrom(seriesCount: number) {
  const source = launch(process.execPath, ["--import", "tsx", "bench/vrops.ts"]);
  const [, url = ""] = await source.lineMatching(/^prometheus at (.*)/);
  const berth = await startLoaded(1000, 4, { env });
  const params = { knowledge: "by-host", upperBound: 1 };
  await berth.apply(
    aPrometheusSecret(url),
    aPipeline("cool", { weighers: [{ name: "host_metric", params }] }),
    byLabel("by-host", "demand", "hostsystem"),
    byLabel("by-vm", "demand", "instance_uuid"),
  );
  const body = JSON.stringify({ resources: { cpu: 1, memory: "1Gi" }, pipeline: "cool" });
  const place = () => send("POST", `${berth.url}/v1/placements`, body);
  await repeated(300, 1, place);
  await usageAndStall(berth);
  const quietStart = await usageAndStall(berth);
  const quietMs = await latenciesDuring(sleep(4000), place);
  const before = await usageAndStall(berth);

  // Cortex's default of 28 days, at 57 points a series, with no day's wait for the next sync.
  const window = { timeRange: undefined, resolution: undefined, interval: "3s" };
  const startedAt = performance.now();
  await berth.apply(aMetric("demand", { query: `${seriesCount}`, ...window }));
  const extracted = (async () => {
    await whenReason(berth, "datasources/demand", "PrometheusDatasourceSynced", 600_000);
    await whenReason(berth, "knowledges/by-host", "KnowledgeExtracted");
    const { rawLength } = await whenReason(berth, "knowledges/by-vm", "KnowledgeExtracted");
    if (rawLength !== seriesCount) throw new Error(`extracted ${rawLength} features`);
  })();
  const busyMs = await latenciesDuring(extracted, place);
  const wallMs = performance.now() - startedAt;
  const after = await usageAndStall(berth);
  const extractions = /duration_seconds_count{.*name="by-vm"} (\d+)/;
  const resynced = eventually(async () => {
    await sleep(1000);
    return Number(extractions.exec(await berth.get("/metrics"))?.[1]) > laterSyncs;
  }, 900_000);
  const laterMs = await latenciesDuring(resynced, place);
  const later = await usageAndStall(berth);
  await cleanUp();
  const placementMs = (before.cpuMs - quietStart.cpuMs) / quietMs.length;
  const cpuMs = after.cpuMs - before.cpuMs - placementMs * busyMs.length;
  return { before, after, later, quietMs, busyMs: [...busyMs, ...laterMs], wallMs, cpuMs };
}

export async function knowledge() {
  const rows = [];
  let smallerCpuMs: number | undefined;
  for (const seriesCount of [10_000, 100_000]) {
    const { before, after, later, quietMs, busyMs, wallMs, cpuMs } = await extractFrom(seriesCount);
    rows.push({
      Series: seriesCount,
      "Wall, s": wallMs / 1000,
      "CPU, s": cpuMs / 1000,
      "Times the row above": smallerCpuMs ? cpuMs / smallerCpuMs : "",
      "RSS before, MB": before.rssMb,
      "Peak RSS, MB": after.peakMb,
      "With later syncs": later.peakMb,
      "Longest stall before, ms": before.stallMs,
      "Longest stall, ms": Math.max(after.stallMs, later.stallMs),
      "Placement p99 before, ms": percentile(quietMs, 0.99),
      "Placement p99, ms": percentile(busyMs, 0.99),
      "Slowest, ms": percentile(busyMs, 1),
    });
    smallerCpuMs = cpuMs;
  }
  printTable("Sync and extraction (goals: linear, under 300 MB, no stall over 50 ms)", rows);
}
