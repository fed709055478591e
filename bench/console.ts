import { setTimeout as sleep } from "node:timers/promises";
import type { Browser } from "playwright-core";
import { openTab, startBrowser } from "../test/lab/support/browser.ts";
import { cleanUp } from "../test/support/berth.ts";
import { extraSpecs } from "./fleet.ts";
import { scenes, watchScene } from "./frames.ts";
import { generalPurpose } from "./general-purpose.ts";
import {
  cpuMsPerCall,
  median,
  percentile,
  printTable,
  repeated,
  send,
  usageOf,
} from "./measure.ts";
import { startLoaded, whileUpdating } from "./servers.ts";

type Berth = Awaited<ReturnType<typeof startLoaded>>;

const hostCount = 10_000;
const placementsPerSecond = 200;
const rounds = 7;

const body = JSON.stringify({
  ...{ resources: { cpu: 1, memory: "1Gi" }, zone: "az-a", project: "project", extraSpecs },
  pipeline: generalPurpose.metadata.name,
});

async function opened(browser: Browser, { url }: Berth, path: string, selector: string) {
  const { page } = await openTab(browser, url);
  await page.goto(path);
  await page.locator(selector).first().waitFor();
  return page;
}

const openFleet = (browser: Browser, berth: Berth) =>
  opened(browser, berth, "/console/fleet", ".map canvas");

export async function consolePart() {
  const browser = await startBrowser();
  const small = await startLoaded(300, 4);
  const floor = await frames(browser, small, 300);
  await small.stop();
  const berth = await startLoaded(hostCount, 4);
  const large = await frames(browser, berth, hostCount);
  printTable(
    "The fleet page with 10,000 hosts, of which 100 report each second: ms between frames (16.7 is every frame)",
    [...large.played].map(([scene, { gapsMs, cpuMsPerFrame }]) => ({
      Scene: scene,
      p50: median(gapsMs),
      p95: percentile(gapsMs, 0.95),
      Longest: Math.max(...gapsMs),
      "Page's CPU a frame": cpuMsPerFrame,
      "Frames, to those with 300 hosts":
        gapsMs.length / (floor.played.get(scene)?.gapsMs.length ?? Number.NaN),
    })),
  );
  printTable("Opening it", [
    { Hosts: 300, ...floor.opening },
    { Hosts: hostCount, ...large.opening },
  ]);
  printTable(
    `Up to ${placementsPerSecond} placements a second on 10,000 hosts, with Fleet and Decisions open (goal: a ratio of 1)`,
    await placementCost(browser, berth),
  );
  await cleanUp();
}

async function frames(browser: Browser, berth: Berth, hostCount: number) {
  await (await openFleet(browser, berth)).close();
  const before = await usageOf(berth);
  const page = await openFleet(browser, berth);
  const opening = {
    "Until the map shows, ms": await page.evaluate<number>("performance.now()"),
    "Server CPU ms": (await usageOf(berth)).cpuMs - before.cpuMs,
  };
  const played = new Map<string, Awaited<ReturnType<typeof watchScene>>>();
  await whileUpdating({ url: berth.url, hostCount, perSecond: 100 }, async () => {
    for (const [name, play] of scenes) played.set(name, await watchScene(page, play));
  });
  await page.close();
  return { opening, played };
}

/** At a steady rate, since a console costs by the second and not by the placement. */
async function placeSteadily(berth: Berth) {
  const latenciesMs: number[] = [];
  let due: number | undefined;
  const { cpuMs } = await cpuMsPerCall(berth, 3 * placementsPerSecond, async () => {
    due = (due ?? performance.now()) + 1000 / placementsPerSecond;
    if (due > performance.now()) await sleep(due - performance.now());
    const began = performance.now();
    await send("POST", `${berth.url}/v1/placements`, body);
    latenciesMs.push(performance.now() - began);
  });
  return {
    "CPU ms a placement": cpuMs,
    "p50, ms": median(latenciesMs),
    "p99, ms": percentile(latenciesMs, 0.99),
  };
}

async function placementCost(browser: Browser, berth: Berth) {
  await repeated(1000, 4, () => send("POST", `${berth.url}/v1/placements`, body));
  async function watched() {
    const pages = [
      await openFleet(browser, berth),
      await opened(browser, berth, "/console/decisions", "tbody tr"),
    ];
    const cost = await placeSteadily(berth);
    for (const page of pages) await page.close();
    return cost;
  }
  const pairs = [];
  // Claims pile up, so the two take turns at going first.
  for (let round = 0; round < rounds; round++) {
    const early = round % 2 === 0 ? await watched() : undefined;
    const alone = await placeSteadily(berth);
    pairs.push({ alone, open: early ?? (await watched()) });
  }
  return (["CPU ms a placement", "p50, ms", "p99, ms"] as const).map((figure) => {
    const ratios = pairs.map(({ alone, open }) => open[figure] / alone[figure]);
    return {
      "": figure,
      "No console": median(pairs.map(({ alone }) => alone[figure])),
      Open: median(pairs.map(({ open }) => open[figure])),
      Ratio: median(ratios),
      Least: Math.min(...ratios),
      Most: Math.max(...ratios),
    };
  });
}
