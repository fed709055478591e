import { statSync } from "node:fs";
import { Agent, request } from "node:http";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { cleanUp, berth as cli, temporaryFolder } from "../test/support/berth.ts";
import { percentile, printTable, repeated, usageOf } from "./measure.ts";
import { placementBody } from "./placements.ts";
import { startLoaded, updateHost } from "./servers.ts";

type Server = Awaited<ReturnType<typeof startLoaded>>;
type Answer = Readonly<{ status: number; ms: number }>;

const hostCount = 1000;
const steadyRate = 100;
const updateRate = 50;
const agent = new Agent({ keepAlive: true, maxFreeSockets: 4096 });

/** Status 0 is a connection that failed. */
function timed(url: string, options: object, body?: string): Promise<Answer> {
  const began = performance.now();
  return new Promise((resolve) => {
    const end = (status = 0) => resolve({ status, ms: performance.now() - began });
    request(url, options, (response) => response.resume().on("end", () => end(response.statusCode)))
      .on("error", () => end())
      .end(body);
  });
}

function place({ url }: Server) {
  const options = { method: "POST", agent, headers: { "content-type": "application/json" } };
  return timed(`${url}/v1/placements`, options, placementBody);
}

/** Calls at a fixed rate, whatever becomes of the earlier calls. Gives the answers still to come. */
async function offer<T>(perSecond: number, until: Promise<unknown>, call: () => Promise<T>) {
  const calls: Promise<T>[] = [];
  const start = performance.now();
  let isOver = false;
  const over = until.finally(() => (isOver = true));
  for (; !isOver; await sleep(2)) {
    while (calls.length < ((performance.now() - start) * perSecond) / 1000) calls.push(call());
  }
  await over;
  return calls;
}

const timesOf = (answers: readonly Answer[], status: number) =>
  answers.filter((it) => it.status === status).map(({ ms }) => ms);

async function steadily(server: Server, when: string, until: Promise<unknown>) {
  const update = () => updateHost(server.url, hostCount).then(Boolean, () => false);
  const [calls, updates] = await Promise.all([
    offer(steadyRate, until, () => place(server)),
    offer(updateRate, until, update),
  ]);
  const [answers, written] = await Promise.all([Promise.all(calls), Promise.all(updates)]);
  const served = timesOf(answers, 200);
  const megabytesOf = (name: string) =>
    (statSync(join(server.data, name)).size + statSync(join(server.data, `${name}-wal`)).size) /
    1e6;
  return {
    When: when,
    Calls: answers.length + written.length,
    Failed: answers.length - served.length + written.filter((isDone) => !isDone).length,
    "p99, ms": percentile(served, 0.99),
    "Slowest, ms": percentile(served, 1),
    "RSS, MB": (await usageOf(server)).rssMb,
    "Journal, MB": megabytesOf("journal.db"),
    "Store, MB": megabytesOf("store.db"),
  };
}

async function backUp({ data }: Server) {
  const { code, stderr } = await cli(["backup", temporaryFolder(), "--data", data]);
  if (code !== 0) throw new Error(stderr);
}

async function overload(server: Server) {
  const { perSecond } = await repeated(2000, 32, () => place(server));
  const windows = [];
  for (const seconds of [10, 20, 30, 40]) {
    const over = sleep(10_000);
    const [calls, probes] = await Promise.all([
      offer(3 * perSecond, over, () => place(server)),
      offer(2, over, () => timed(`${server.url}/healthz`, { agent: false })),
    ]);
    windows.push({ seconds, calls, probes, usage: usageOf(server) });
  }
  const rows = [];
  for (const { seconds, calls, probes, usage } of windows) {
    const answers = await Promise.all(calls);
    const [served, refused] = [timesOf(answers, 200), timesOf(answers, 503)];
    rows.push({
      "Until, s": seconds,
      "Served/s": Math.round(served.length / 10),
      "Refused/s": Math.round(refused.length / 10),
      Failed: answers.length - served.length - refused.length,
      "Refusal p50, ms": percentile(refused, 0.5),
      "Slowest answer, ms": percentile([...served, ...refused], 1),
      "Slowest /healthz, ms": percentile(timesOf(await Promise.all(probes), 200), 1),
      "RSS, MB": (await usage).rssMb,
    });
  }
  printTable(`Three times the ${Math.round(perSecond)} calls a second that it can answer`, rows);
}

export async function soak() {
  const args = ["--journal-size", "16Mi", "--claim-seconds", "10"];
  const server = await startLoaded(hostCount, undefined, { args });
  const rows = [];
  for (let seconds = 30; seconds <= 180; seconds += 30) {
    rows.push(await steadily(server, `Until ${seconds} s`, sleep(30_000)));
  }
  rows.push(await steadily(server, "During a backup", backUp(server)));
  printTable(`${steadyRate} placements and ${updateRate} host updates a second`, rows);
  await overload(server);
  printTable("After the overload", [await steadily(server, "The next 15 s", sleep(15_000))]);
  await cleanUp();
}
