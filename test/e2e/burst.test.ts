import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, startBerth } from "../support/berth.ts";
import { aNovaRequest, numaTopology, serverGroup } from "../support/nova.ts";
import { aHypervisor } from "../support/resources.ts";

/** On a busy machine a burst would otherwise be refused as overload. */
const patient = { args: ["--queue-seconds", "600"] };

let server;
beforeAll(async () => {
  server = await startBerth(patient);
});
afterAll(cleanUp);

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** Each test has a zone of its own, so that one server serves them all. */
async function zoneOf(zone, count, size) {
  const names = times(count, (at) => `${zone}-${at}`);
  await server.apply(...names.map((name) => aHypervisor(name, { zone, ...size })));
  return names;
}

/** How often each value occurs, smallest count first. */
function tally(values) {
  const counts = new Map();
  for (const value of values.filter(Boolean)) counts.set(value, (counts.get(value) ?? 0) + 1);
  return [...counts.values()].sort((a, b) => a - b);
}

const callers = {
  Nova: async (names, { id, group, cells }) => {
    const spec = {
      instance_group: group && serverGroup(group.id, group.policy),
      numa_topology: cells && numaTopology(cells, { cpus: 4 / cells, memory: 8192 / cells }),
    };
    return (await server.nova(aNovaRequest(names, { id, spec })))[0];
  },
  "/v1": async ([name], wishes) => {
    const zone = name.replace(/-\d+$/, "");
    const resources = { cpu: 4, memory: "8Gi" };
    return (await server.place({ zone, resources, ...wishes })).hosts[0];
  },
};

const cells = (count, capacity) => ({ cells: times(count, (cellID) => ({ cellID, capacity })) });

for (const [index, [caller, place]] of Object.entries(callers).entries()) {
  const burst = (names, wishesOf = (_at) => ({})) =>
    Promise.all(times(500, (at) => place(names, { id: `${names[0]}/${at}`, ...wishesOf(at) })));

  test(`${caller}: 500 requests onto room for 100 fill it exactly`, async () => {
    const names = await zoneOf(`totals${index}`, 10, { cpu: 43, memory: "87Gi" });
    expect(tally(await burst(names))).toEqual(times(10, () => 10));
  });

  test(`${caller}: no cell is overbooked, though the totals have room`, async () => {
    // A cell takes five, and the two leftovers together would take an eleventh.
    const status = cells(2, { cpu: 64, memory: "46Gi" });
    const names = await zoneOf(`cells${index}`, 10, { cpu: 128, memory: "92Gi", status });
    const hosts = await burst(names, () => ({ cells: 1 }));
    expect(tally(hosts)).toEqual(times(10, () => 10));
    const placed = hosts.flatMap((host, at) => (host ? [`${names[0]}/${at}`] : []));
    const claims = await Promise.all(placed.map(async (id) => (await server.explain(id)).claim));
    expect(tally(claims.map((it) => `${it.host}/${it.cells}`))).toEqual(times(20, () => 5));
  });

  test(`${caller}: members of an anti-affinity group never meet`, async () => {
    const names = await zoneOf(`apart${index}`, 10, { cpu: 400, memory: "1Ti" });
    const groupOf = (at) => `apart${index}-${at % 10}`;
    const hosts = await burst(names, (at) => ({
      group: { id: groupOf(at), policy: "anti-affinity" },
    }));
    expect(tally(hosts.map((host, at) => host && `${groupOf(at)} on ${host}`))).toEqual(
      times(100, () => 1),
    );
  });

  test(`${caller}: an affinity group never splits`, async () => {
    const names = await zoneOf(`close${index}`, 10, { cpu: 40, memory: "80Gi" });
    const groupOf = (at) => `close${index}-${at % 10}`;
    const hosts = await burst(names, (at) => ({ group: { id: groupOf(at), policy: "affinity" } }));
    const homes = tally(hosts.map((host, at) => host && `${groupOf(at)} on ${host}`));
    expect(homes).toHaveLength(tally(hosts.map((host, at) => host && groupOf(at))).length);
    // Groups may share a host, and then they fill it together.
    expect(new Set(tally(hosts))).toEqual(new Set([10]));
  });
}

test("a burst of repeats takes the room once", async () => {
  await zoneOf("repeat", 1, { cpu: 8 });
  const request = (id) =>
    server.place({ id, zone: "repeat", resources: { cpu: 4, memory: "1Gi" } });
  const answers = await Promise.all(times(100, () => request("same")));
  expect(tally(answers.map(({ hosts }) => hosts[0]))).toEqual([100]);
  expect((await request("second")).hosts).toEqual(["repeat-0"]);
  expect((await request("third")).hosts).toEqual([]);
});

test("one offer follows its hosts as others join and leave the fleet", async () => {
  const server = await startBerth(patient);
  const fitting = () => server.nova(aNovaRequest({ a: 3, c: 2, d: 1 }), "?dryRun=true");
  await server.apply(aHypervisor("c", { cpu: 1 }), aHypervisor("d"));
  expect(await fitting()).toEqual(["d", "a"]);
  await server.apply(aHypervisor("a"), aHypervisor("b", { cpu: 1 }));
  expect(await fitting()).toEqual(["a", "d"]);
  await server.call("DELETE", "/apis/kvm.cloud.sap/v1/hypervisors/b");
  expect(await fitting()).toEqual(["a", "d"]);
});
