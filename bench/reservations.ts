import { cleanUp, eventually } from "../test/support/berth.ts";
import { extraSpecs, novaBodies } from "./fleet.ts";
import { cpuMsPerCall, median, printTable, repeated, send, usageOf } from "./measure.ts";
import { startLoaded } from "./servers.ts";

const readOnly = {
  ...{ read_only: true, skip_history: true },
  ...{ skip_inflight: true, skip_committed_resource_tracking: true },
};
const hostCount = 1000;
const slotsPerProject = 20;
const [rounds, callsPerRound] = [7, 150];

/** Each project has twenty slots, and one in ten also holds cores in the zone. */
function aReservation(at: number) {
  const isBare = at % (10 * slotsPerProject) === 0;
  const projectID = `project-${Math.floor(at / slotsPerProject)}`;
  return {
    apiVersion: "cortex.cloud/v1alpha1",
    kind: "Reservation",
    metadata: { name: `reservation-${at}` },
    spec: {
      type: "CommittedResourceReservation",
      availabilityZone: "az-a",
      resources: isBare ? { cpu: 100 } : { cpu: 2, memory: "8Gi" },
      endTime: "2100-01-01T00:00:00Z",
      committedResourceReservation: { projectID, ...(!isBare && { resourceGroup: "2101" }) },
      berth: isBare ? { scope: "zone" } : { extraSpecs, countsRunning: true },
    },
  };
}

type Server = Awaited<ReturnType<typeof startLoaded>>;

/** From the first write until every one is Ready, through the API. */
async function reserve(server: Server, count: number) {
  const [before, began] = [await usageOf(server), performance.now()];
  for (let first = 0; first < count; first += 250) {
    await server.apply(...Array.from({ length: 250 }, (_, at) => aReservation(first + at)));
  }
  const placed = () => server.lines.filter((line) => line.includes('"msg":"placed"')).length;
  await eventually(() => placed() >= count - count / (10 * slotsPerProject), 900_000);
  const ready = `berth_reservations{status_ready="True",status_error=""} ${count}\n`;
  await eventually(async () => (await server.get("/metrics")).includes(ready));
  const cpuSeconds = ((await usageOf(server)).cpuMs - before.cpuMs) / 1000;
  return {
    Reservations: count,
    Seconds: (performance.now() - began) / 1000,
    "CPU s": cpuSeconds,
    "CPU ms each": (cpuSeconds * 1000) / count,
  };
}

export async function reservations() {
  const placing = [];
  for (const count of [1000, 3000]) {
    placing.push(await reserve(await startLoaded(hostCount), count));
    await cleanUp();
  }
  const [plain, reserved] = [await startLoaded(hostCount), await startLoaded(hostCount)];
  placing.push(await reserve(reserved, 10_000));
  printTable(`Placing reservations on ${hostCount} hosts (goal: no more for each)`, placing);

  const nextBody = novaBodies(hostCount);
  let serial = 0;
  const owner = () => `project-${serial++ % (10_000 / slotsPerProject)}`;
  const callers = [
    { caller: "A project with none", project: () => "no-project", options: {} },
    { caller: "The owners, read-only", project: owner, options: readOnly },
    { caller: "The owners, each taking a slot", project: owner, options: {} },
  ];
  const rows = [];
  for (const { caller, project, options } of callers) {
    const callOf = (server: Server) => async () => {
      const body = `${nextBody()}`
        .replace('"project_id":"project"', `"project_id":"${project()}"`)
        .replace(/}$/, `,"options":${JSON.stringify(options)}}`);
      const answer = await send("POST", `${server.url}/scheduler/nova/external`, body);
      if (JSON.parse(`${answer}`).hosts.length === 0) throw new Error("a VM was refused");
    };
    const cost = async (it: Server) => (await cpuMsPerCall(it, callsPerRound, callOf(it))).cpuMs;
    for (const server of [plain, reserved])
      await repeated(rows.length ? 300 : 1500, 1, callOf(server));
    const pairs = [];
    while (pairs.length < rounds)
      pairs.push({ none: await cost(plain), all: await cost(reserved) });
    rows.push({
      Caller: caller,
      "None, CPU ms": median(pairs.map(({ none }) => none)),
      "10,000, CPU ms": median(pairs.map(({ all }) => all)),
      Ratio: median(pairs.map(({ none, all }) => all / none)),
    });
  }
  printTable("A Nova call beside 10,000 reservations (goal: a ratio below 1.2)", rows);
  await cleanUp();
}
