import { setTimeout as sleep } from "node:timers/promises";
import { cleanUp, eventually, launch, startBerth, temporaryFolder } from "../test/support/berth.ts";
import { startDouble } from "../test/support/inventory.ts";
import { median, type Process, printTable, probed, usageOf } from "./measure.ts";

const size = { hosts: 2000, servers: 50_000 };
const quietPasses = 10;

const passTimesMs = ({ lines }: Process): number[] =>
  lines.filter((line) => line.includes("read the cloud")).map((line) => JSON.parse(line).ms);

/** The same calls by a program that only parses the answers, six at a time. */
async function floorOf(urls: string[], token: string) {
  const floor = launch(process.execPath, ["bench/fetcher.js"], { env: probed });
  await floor.lineMatching(/^waiting/);
  const before = await usageOf(floor);
  floor.child.stdin.write(`${JSON.stringify({ urls, token })}\n`);
  await floor.lineMatching(/^fetched/, 600_000);
  return (await usageOf(floor)).cpuMs - before.cpuMs;
}

export async function inventory() {
  const double = await startDouble();
  double.state.populate(size);
  const urls: string[] = [];
  double.intercept = ({ method, url }) => void (method === "GET" && urls.push(url.href));
  const idle = await usageOf(await startBerth({ env: probed }));
  const berth = await startBerth({
    args: ["--cloud", "double", "--log-level", "debug"],
    env: { ...probed, ...double.configure(temporaryFolder()) },
    until: "listening",
  });
  await berth.lineMatching(/read the cloud/, 600_000);
  const firstUrls = urls.splice(0);
  const first = await usageOf(berth);

  await eventually(() => passTimesMs(berth).length > 2, 120_000);
  const from = { passes: passTimesMs(berth).length, ...(await usageOf(berth)) };
  urls.length = 0;
  while (passTimesMs(berth).length < from.passes + quietPasses) await sleep(100);
  const quietUrls = urls.splice(0);
  const quiet = await usageOf(berth);
  const timesMs = passTimesMs(berth);
  await berth.stop();

  const [token] = double.tokens;
  const row = async (name: string, calls: string[], count: number, wallMs, cpuMs, rssMb) => ({
    Sync: name,
    Calls: Math.round(calls.length / count),
    "Wall, ms": wallMs,
    "CPU, ms": cpuMs / count,
    "CPU over fetching alone": cpuMs / (await floorOf(calls, token)),
    "RSS, MB": rssMb,
    "RSS over an empty server": rssMb / idle.rssMb,
  });
  const quietMs = median(timesMs.slice(from.passes));
  printTable("Inventory of 2,000 hosts and 50,000 servers", [
    await row("First", firstUrls, 1, timesMs[0], first.cpuMs - idle.cpuMs, first.peakMb),
    await row("Quiet", quietUrls, quietPasses, quietMs, quiet.cpuMs - from.cpuMs, quiet.rssMb),
  ]);
  await cleanUp();
}
