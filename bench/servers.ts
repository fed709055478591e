import { setTimeout as sleep } from "node:timers/promises";
import { launch, startBerth } from "../test/support/berth.ts";
import { benchHost, hostName } from "./fleet.ts";
import { generalPurpose } from "./general-purpose.ts";
import { probed, send } from "./measure.ts";

export const vmsPerHost = 20;

export async function startFloor() {
  const floor = launch(process.execPath, ["bench/floor.js"], { env: probed });
  const [, url = ""] = await floor.lineMatching(/^floor at (.*)/);
  return { ...floor, url };
}

/** The server as users run it, loaded through its own API. */
export async function startLoaded(
  hostCount: number,
  vmCount = vmsPerHost,
  { args = [] as string[], env = {} } = {},
) {
  const server = await startBerth({ args, env: { ...probed, ...env } });
  await server.apply(generalPurpose);
  for (let first = 0; first < hostCount; first += 250) {
    const length = Math.min(250, hostCount - first);
    await server.apply(...Array.from({ length }, (_, at) => benchHost(first + at, vmCount)));
  }
  return server;
}

let updates = 0;

/** The next host reports a change, as its agent would. */
export function updateHost(url: string, hostCount: number) {
  const index = (++updates * 7919) % hostCount;
  const { status } = benchHost(index, vmsPerHost, Math.ceil(updates / hostCount));
  const path = `/apis/kvm.cloud.sap/v1/hypervisors/${hostName(index)}/status`;
  return send("PATCH", url + path, JSON.stringify({ status }));
}

/** Runs work while hosts report at a steady rate, as agents would. */
export async function whileUpdating<T>(
  { url, hostCount, perSecond }: { url: string; hostCount: number; perSecond: number },
  work: () => Promise<T>,
): Promise<T> {
  let isDone = false;
  async function update() {
    const start = performance.now();
    const writes: Promise<unknown>[] = [];
    while (!isDone) {
      while (writes.length < ((performance.now() - start) * perSecond) / 1000) {
        writes.push(updateHost(url, hostCount));
      }
      await sleep(5);
    }
    await Promise.all(writes);
  }
  const [result] = await Promise.all([work().finally(() => (isDone = true)), update()]);
  return result;
}
