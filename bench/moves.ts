import { setTimeout as sleep } from "node:timers/promises";
import { benchHost, hostName } from "./fleet.ts";
import { cpuMsPerCall, median, percentile, printTable, repeated, send } from "./measure.ts";
import { startLoaded, vmsPerHost } from "./servers.ts";

const hostCount = 10_000;
const [rounds, drainsPerRound] = [5, 10];
/** Placements arrive on a schedule, so that a stall counts against all that it keeps waiting. */
const arrivalGapMs = 20;

export async function moves() {
  const berth = await startLoaded(hostCount);
  const post = async (path: string, body: object) =>
    JSON.parse(`${await send("POST", berth.url + path, JSON.stringify(body))}`);

  async function place(resources: object, dryRun: boolean) {
    const { hosts } = await post("/v1/placements", {
      resources,
      zone: "az-a",
      pipeline: "spread",
      dryRun,
    });
    if (hosts.length === 0) throw new Error("a VM was refused");
  }
  let drained = 0;
  async function drain() {
    const { feasible, moves } = await post("/v1/drain", { hosts: [hostName(drained++)] });
    if (!feasible || moves.length !== vmsPerHost) throw new Error("a drain was not planned");
  }
  let replaced = 0;
  async function placeOneByOne() {
    for (const vm of benchHost(replaced++, vmsPerHost).status.instances)
      await place(vm.resources, true);
  }
  const costs = { drain: [] as number[], placing: [] as number[] };
  for (let round = 0; round <= rounds; round++) {
    costs.drain.push((await cpuMsPerCall(berth, drainsPerRound, drain)).cpuMs);
    costs.placing.push((await cpuMsPerCall(berth, drainsPerRound, placeOneByOne)).cpuMs);
  }
  const [drainMs, placingMs] = [median(costs.drain.slice(1)), median(costs.placing.slice(1))];
  printTable(`One host's drain among ${hostCount} (goal: at most twice the cost of placing)`, [
    {
      VMs: vmsPerHost,
      "Drain, CPU ms": drainMs,
      "Placing them, CPU ms": placingMs,
      Ratio: drainMs / placingMs,
    },
  ]);

  const tiny = { resources: { cpu: 1, memory: "2Gi" } };
  const placementMs = placingMs / vmsPerHost;
  async function counting(name: string, body: object) {
    let fits = 0;
    const count = async () => ({ fits } = await post("/v1/capacity", body));
    await count();
    const { cpuMs } = await cpuMsPerCall(berth, rounds, count);
    return { Of: name, Fit: fits, "CPU ms": cpuMs, "In placements": cpuMs / placementMs };
  }
  printTable("Counting how many more fit on that fleet", [
    await counting("1 CPU, 2Gi", tiny),
    await counting("the same on one cell", { ...tiny, cells: 1 }),
  ]);

  async function placingDuring(name: string, work: () => Promise<Buffer | undefined>) {
    const calls: Promise<number>[] = [];
    const start = performance.now();
    let isDone = false;
    const result = work().finally(() => (isDone = true));
    while (!isDone) {
      const dueAt = start + calls.length * arrivalGapMs;
      await sleep(dueAt - performance.now());
      calls.push(place({ cpu: 2, memory: "4Gi" }, false).then(() => performance.now() - dueAt));
    }
    const latenciesMs = await Promise.all(calls);
    // Parsed only now, as that would keep this client from its placements.
    const plan = await result;
    return {
      Meanwhile: name,
      Moves: plan ? JSON.parse(`${plan}`).moves.length : "",
      Seconds: (performance.now() - start) / 1000,
      "p50, ms": percentile(latenciesMs, 0.5),
      "p99, ms": percentile(latenciesMs, 0.99),
      "Longest, ms": percentile(latenciesMs, 1),
    };
  }
  const rebalance = (wish: object) => () =>
    send("POST", `${berth.url}/v1/rebalance`, JSON.stringify(wish));
  await repeated(200, 1, () => place({ cpu: 2, memory: "4Gi" }, false));
  printTable(`Placing ${1000 / arrivalGapMs} VMs a second on that fleet (goal: p99 under 50 ms)`, [
    await placingDuring("nothing", () => sleep(10_000, undefined)),
    await placingDuring("counting capacity 20 times", async () => {
      await repeated(20, 1, () => post("/v1/capacity", tiny));
      return undefined;
    }),
    await placingDuring("evening out the whole fleet", rebalance({ maxMoves: 100_000 })),
    await placingDuring("emptying hosts", rebalance({ goal: "empty" })),
  ]);
}
