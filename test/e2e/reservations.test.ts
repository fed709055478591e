import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { hypervisors } from "../support/inventory.ts";
import { readyOf, reservations, reservationsOf } from "../support/limes.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor, aPipeline, aReservation } from "../support/resources.ts";

let berth;
beforeAll(async () => {
  berth = await startBerth();
});
afterAll(cleanUp);

const claimed = [];
const host = (name, more = {}) => aHypervisor(name, { memory: "64Gi", ...more });

beforeEach(async () => {
  for (const id of claimed.splice(0)) await berth.call("DELETE", `/v1/placements/${id}`);
  for (const path of [reservations, hypervisors]) {
    const { items } = await berth.get(path);
    for (const { metadata } of items) await berth.call("DELETE", `${path}/${metadata.name}`);
  }
  await berth.apply(host("a"), host("b"));
});

function wanted(name, memory, spec = {}) {
  const { status, ...object } = aReservation(name, {
    memory,
    spec: { targetHost: undefined, ...spec },
  });
  return object;
}

const stateOf = (name, reason = "ReservationActive", check = (_) => true) =>
  eventually(async () => {
    const it = await berth.get(`${reservations}/${name}`);
    expect(readyOf(it)).toMatchObject({ reason, observedGeneration: it.metadata.generation });
    return check(it.status) && { ...it.status, message: readyOf(it).message };
  });

async function place(project, memory) {
  const { id, hosts } = await berth.place({ project, resources: { cpu: 1, memory } });
  claimed.push(id);
  return hosts[0];
}

const reserve = (line) => berth.cli(["reserve", "--project", "owner", ...line.split(" ")]);

test("one that does not fit says what is short, and is placed when room appears", async () => {
  await place("stranger", "48Gi");
  await place("stranger", "40Gi");
  await berth.apply(wanted("r", "32Gi"));
  expect(await stateOf("r", "NoHostsFound")).toMatchObject({
    message: expect.stringMatching(/nearest is b: memory is short by 8Gi/),
    berth: { unplaced: { cpu: "8", memory: "32Gi" }, held: {} },
  });
  expect((await berth.cli(["explain", "r"])).stdout).toMatch(/^Refused r: not now/);
  await berth.call("DELETE", `/v1/placements/${claimed[0]}`);
  expect((await stateOf("r")).host).toBe("a");
  expect((await berth.cli(["explain", "r"])).stdout).toMatch(/^Placed r on a.*Reservation holds/s);
});

test("it leaves a host that is closed, overfull or lost, and keeps one for want of another", async () => {
  await berth.apply(wanted("r", "32Gi"));
  expect((await stateOf("r")).host).toBe("a");
  const movesTo = (name) => stateOf("r", undefined, (it) => it.host === name);
  await berth.apply(host("a", { spec: { maintenance: "manual" } }));
  await movesTo("b");

  await berth.apply(host("b", { status: { allocation: { cpu: 1, memory: "40Gi" } } }));
  expect(await stateOf("r", "HostOverfull")).toMatchObject({
    host: "b",
    message: expect.stringMatching(/^b is short of 8Gi memory, and no host can take it/),
  });
  expect([await place("stranger", "1Gi"), await place("owner", "1Gi")]).toEqual([undefined, "b"]);
  await berth.apply(host("a"));
  await movesTo("a");

  await berth.apply(host("c"));
  await berth.call("DELETE", `${hypervisors}/a`);
  await movesTo("c");
});

test("an overfull host sheds no more slots than it must", async () => {
  await berth.apply(...["r", "s", "t"].map((name) => wanted(name, "16Gi")));
  const hostsOf = async () => (await reservationsOf(berth, "owner")).map((it) => it.status.host);
  expect(await hostsOf()).toEqual(["a", "a", "a"]);
  await berth.apply(host("a", { status: { allocation: { cpu: 1, memory: "24Gi" } } }));
  await stateOf("t", undefined, (it) => it.host === "b");
  expect(await hostsOf()).toEqual(["a", "a", "b"]);
});

test("a named host is checked, and takes nothing from those that are there", async () => {
  await berth.apply(wanted("first", "48Gi", { targetHost: "b" }));
  expect((await stateOf("first")).host).toBe("b");
  await berth.apply(wanted("second", "48Gi", { targetHost: "b" }));
  expect([(await stateOf("second")).host, (await stateOf("first")).host]).toEqual(["a", "b"]);
  await berth.apply(wanted("early", "1Gi", { targetHost: "c" }));
  await stateOf("early", "WaitingForHost");
  await berth.apply(host("c"));
  expect((await stateOf("early")).host).toBe("c");
});

test("room and zone are checked whatever the pipeline lists, with the flavor's extra specs", async () => {
  const gold = { zone: "az-b", status: { traits: ["CUSTOM_GOLD"] } };
  await berth.apply(aPipeline("lax"), host("c", gold));
  const lax = { availabilityZone: "az-b", berth: { pipeline: "lax" } };
  await berth.apply(wanted("r", "40Gi", lax));
  expect((await stateOf("r")).host).toBe("c");
  await berth.apply(
    wanted("full", "40Gi", lax),
    wanted("gold", "8Gi", { berth: { extraSpecs: { "trait:CUSTOM_GOLD": "required" } } }),
    wanted("esx", "8Gi", { berth: { extraSpecs: { "capabilities:hypervisor_type": "VMware" } } }),
    wanted("typo", "8Gi", { berth: { pipeline: "pakc" } }),
  );
  await stateOf("full", "NoHostsFound");
  expect((await stateOf("gold")).host).toBe("c");
  expect((await stateOf("typo", "PipelineNotReady")).message).toMatch(/did you mean "pack"/);
  expect((await stateOf("esx", "UnsupportedHypervisorType")).message).toBe(
    'unsupported hypervisor type "VMware"; supported: CH, QEMU',
  );
  const metrics = await berth.get("/metrics");
  expect(metrics).toContain('berth_reservations{status_ready="True",status_error=""} 2');
  expect(metrics).toContain(
    '{status_ready="False",status_error="NoHostsFound",host="",resource="cpu"} 8',
  );
  expect(metrics).toContain('berth_reserved_resources{state="held",zone="az-b",resource="cpu"} 8');
});

test("a slot for pinned CPUs holds those", async () => {
  const pinning = { status: { capacity: { cpu: 32, pcpu: 12, memory: "64Gi" } } };
  await berth.apply(host("a", pinning), host("b", { spec: { maintenance: "manual" } }));
  await berth.apply(
    wanted("r", "8Gi", { berth: { extraSpecs: { "hw:cpu_policy": "dedicated" } } }),
  );
  expect((await stateOf("r")).berth).toMatchObject({ charge: { pcpu: "8" }, held: { cpu: "8" } });
  const pinned = { resources: { cpu: 8, memory: "8Gi" }, dedicatedCpus: true, dryRun: true };
  expect((await berth.place(pinned)).hosts).toEqual([]);
  expect((await berth.place({ ...pinned, project: "owner" })).hosts).toEqual(["a"]);
});

test("it holds from its start until its end", async () => {
  const at = (ms) => new Date(Date.now() + ms).toISOString();
  await berth.apply(wanted("r", "64Gi", { startTime: at(3_600_000) }));
  await stateOf("r", "NotStarted");
  await berth.apply(wanted("r", "64Gi", { startTime: at(300) }));
  const { host } = await stateOf("r");
  const fits = async () =>
    (await berth.place({ resources: { cpu: 1, memory: "1Gi" }, dryRun: true })).hosts;
  expect(await fits()).not.toContain(host);
  await berth.apply(wanted("r", "64Gi", { endTime: at(300) }));
  await stateOf("r", "Expired");
  expect(await fits()).toContain(host);
});

test("berth reserve holds slots that Nova's order does not keep the owner from", async () => {
  const made = await reserve("--name web --cpu 4 --memory 32Gi --count 2 --flavor m1 --for 1h");
  expect(made.stdout).toMatch(
    /^reservation\/web-0 holds 4 cpu, 32Gi on a, until .*\n.*web-1 holds/,
  );
  const ask = (project_id, id) =>
    berth.nova(aNovaRequest({ a: -5, b: 9 }, { id, memoryMb: 32_768, spec: { project_id } }));
  claimed.push("other", "own");
  expect([await ask("stranger", "other"), await ask("owner", "own")]).toEqual([["b"], ["a", "b"]]);
  await stateOf("web-0", undefined, (it) => it.berth.used.memory === "32Gi");
  const { stdout } = await berth.cli(["get", "reservations"]);
  expect(stdout).toMatch(/HOST +HELD +USED +UNPLACED/);
  expect(stdout).toMatch(/web-0 .* a +- +4 cpu, 32Gi +- +True.*\nweb-1 .* a +4 cpu, 32Gi +- +- /);
});

test("berth reserve keeps nothing of what does not all fit, unless told to", async () => {
  const tooMany = "--cpu 1 --memory 48Gi --count 3";
  expect(await reserve(tooMany)).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/not held: no host can take it/),
    stderr: expect.stringMatching(
      /^1 of 3 reservations could not be held, so none was kept. With --keep/,
    ),
  });
  expect((await reserve("--cpu 999 --zone az-a --any-host")).stdout).toMatch(
    /az-a is short of 935 cpu/,
  );
  expect((await berth.get(reservations)).items).toEqual([]);
  expect((await reserve(`${tooMany} --keep`)).code).toBe(1);
  expect((await berth.get(reservations)).items).toHaveLength(3);
});

test("berth reserve counts in days, and its slots are released together by their label", async () => {
  await reserve("--name kept --cpu 1 --memory 1Gi");
  const made = await reserve(
    "--name web --cpu 1 --memory 1Gi --count 2 --start 2100-01-01T00:00:00Z --for 7d12h -o json",
  );
  expect(JSON.parse(made.stdout).items[0].spec.endTime).toBe("2100-01-08T12:00:00Z");
  await berth.cli(["delete", "reservations", "-l", "berth/reservation=web"]);
  expect((await berth.get(reservations)).items.map((it) => it.metadata.name)).toEqual(["kept"]);
});

test("berth reserve says why it does not know a flavor's size", async () => {
  const { stdout, stderr } = await reserve("--flavor m1");
  expect(stdout).toMatch(/flavor m1 is unknown: .*no --cloud/);
  expect(stderr).not.toContain("--keep");
});

test("berth reserve names the flag that is wrong", async () => {
  const rows = [
    ["--cpu 1", 2, "give --cpu and --memory"],
    ["--cpu 1 --any-host", 2, "needs --zone"],
    ["--cpu 1 --memory 16", 1, "--memory: is only 16 bytes"],
    ["--cpu 1 --memory 1Gi --start tomorrow", 1, "--start: must be a time"],
    ["--cpu 1 --memory 1Gi --name ../x", 1, "--name: must be"],
  ];
  await Promise.all(
    rows.map(async ([line, code, text]) =>
      expect(await reserve(line)).toMatchObject({ code, stderr: expect.stringContaining(text) }),
    ),
  );
});

test("apply converts a ComputeReservation, and keeps the host that it had", async () => {
  const old = (name, spec, more = {}) => ({
    apiVersion: "reservations.cortex/v1alpha1",
    kind: "ComputeReservation",
    metadata: { name, ...more.metadata },
    spec: { projectID: "owner", ...spec },
    status: more.status,
  });
  const instance = { flavor: "m1", memory: "8Gi", vCPUs: "2", disk: "64Gi" };
  const bare = { kind: "bare", bareResource: { cpu: "12" } };
  const labels = { "topology.kubernetes.io/zone": "az-a" };
  const { items } = await berth.apply(
    old("one", { kind: "instance", instance }, { status: { phase: "active", host: "b" } }),
    old("two", bare, { metadata: { labels } }),
  );
  expect(items.map(({ kind }) => kind)).toEqual(["Reservation", "Reservation"]);
  expect(await stateOf("one")).toMatchObject({
    host: "b",
    berth: { held: { cpu: "2", memory: "8Gi" } },
  });
  expect((await stateOf("two")).berth.held).toEqual({ cpu: "12" });
  await expect(berth.apply(old("three", bare))).rejects.toThrow(/name it in the label topology/);
});
