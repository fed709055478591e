import { cleanUp } from "../test/support/berth.ts";
import { type Calls, novaBodies } from "./fleet.ts";
import { cpuMsPerCall, median, printTable, repeated, send } from "./measure.ts";
import { startFloor, startLoaded, updateHost, whileUpdating } from "./servers.ts";

const rounds = 5;

const conditions = [1, 8].flatMap((inFlight) =>
  [0, 100].map((perSecond) => ({ inFlight, perSecond })),
);

/** One Nova call for a new VM. Throws unless most hosts come back. */
export function novaCaller(url: string, hostCount: number, calls?: Calls) {
  const nextBody = novaBodies(hostCount, calls);
  return async () => {
    const answer = await send("POST", `${url}/scheduler/nova/external`, nextBody());
    if (answer.length < hostCount * 12) throw new Error(`too few hosts: ${answer.subarray(0, 99)}`);
  };
}

export async function novaRoute() {
  printTable("The Nova route (goal: at most 3 times the floor)", await againstFloor());
}

export async function novaPack() {
  // It remembers its work for each size, so a single one would flatter it.
  const flavors = [1, 2, 4].flatMap((vcpus) =>
    [1, 2, 4, 8].map((gib) => ({ vcpus, memoryMb: 1024 * gib })),
  );
  const rows = await againstFloor({ pipeline: "pack", flavors });
  printTable("The Nova route with pack (goal: at most 3.5 times the floor)", rows);
}

async function againstFloor(asking?: Calls) {
  const rows = [];
  for (const [hostCount, calls] of [
    [1000, 400],
    [10_000, 48],
  ] as const) {
    const [floor, berth] = [await startFloor(), await startLoaded(hostCount)];
    const callFloor = novaCaller(floor.url, hostCount, asking);
    const callBerth = novaCaller(berth.url, hostCount, asking);
    await repeated(3000, 4, () => updateHost(berth.url, hostCount));
    for (const call of [callFloor, callBerth]) await repeated(5 * calls, 1, call);
    for (const { inFlight, perSecond } of conditions) {
      const pairs: { floor: number; berth: number }[] = [];
      // Alternating rounds, so that whatever else the machine does falls on both.
      for (let round = 0; round < rounds; round++) {
        const least = await cpuMsPerCall(floor, calls, callFloor, inFlight);
        const measured = await whileUpdating({ url: berth.url, hostCount, perSecond }, () =>
          cpuMsPerCall(berth, calls, callBerth, inFlight),
        );
        pairs.push({ floor: least.cpuMs, berth: measured.cpuMs });
      }
      rows.push({
        "Offered hosts": hostCount,
        "In flight": inFlight,
        "Host updates/s": perSecond,
        "Floor, CPU ms": median(pairs.map((it) => it.floor)),
        "Berth, CPU ms": median(pairs.map((it) => it.berth)),
        Ratio: median(pairs.map((it) => it.berth / it.floor)),
      });
    }
    await cleanUp();
  }
  return rows;
}
