import { once } from "node:events";
import { connect } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, expect, test } from "vitest";
import { berth, cleanUp, eventually, startBerth } from "../support/berth.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";

afterAll(cleanUp);

const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));
const resources = { cpu: 4, memory: "8Gi" };
const roomFor100 = times(10, (at) => aHypervisor(`node-${at}`, { cpu: 40 }));
const pipelines = "/apis/cortex.cloud/v1alpha1/pipelines";
const openClaims = async (server) => (await server.get("/v1/status")).domains[0].claims;

test("kill -9 keeps claims with their cells and groups, releases and deletions", async () => {
  const first = await startBerth();
  const cells = times(2, (cellID) => ({ cellID, capacity: { cpu: 16, memory: "12Gi" } }));
  await first.apply(aHypervisor("a", { status: { cells } }), aPipeline("kept"), aPipeline("gone"));
  const group = { id: "web", policy: "anti-affinity" };
  await first.place({ id: "one", resources, cells: 1, group });
  await first.place({ id: "two", resources, cells: 1 });
  await first.call("DELETE", "/v1/placements/two");
  await first.call("DELETE", `${pipelines}/gone`);
  await first.stop("SIGKILL");

  const second = await startBerth({ data: first.data });
  const hostsFor = async (wishes) => (await second.place({ resources, ...wishes })).hosts;
  expect((await second.get(pipelines)).items.map((it) => it.metadata.name)).toEqual(["kept"]);
  expect(await second.explain("one")).toMatchObject({ host: "a", claimIsOpen: true });
  expect(await hostsFor({ group })).toEqual([]);
  expect(await hostsFor({ cells: 1 })).toEqual(["a"]);
  expect(await hostsFor({ cells: 1 })).toEqual([]);
});

test("kill -9 in mid-burst loses no answered claim and no acknowledged write", async () => {
  const first = await startBerth();
  await first.apply(...roomFor100);
  const [answered, written] = [new Map(), []];
  async function keepCalling(caller) {
    for (let turn = 0; ; turn++) {
      const id = `vm-${caller}-${turn}`;
      if (caller % 4 === 0) {
        await first.apply(aHypervisor(id, { cpu: 0 }));
        written.push(id);
      } else {
        const [host] = (await first.place({ id, resources })).hosts;
        if (host) answered.set(id, host);
      }
      if (answered.size >= 40 && written.length > 0) first.child.kill("SIGKILL");
    }
  }
  await Promise.allSettled(times(24, keepCalling));
  await first.stop("SIGKILL");
  expect(answered.size).toBeGreaterThanOrEqual(40);

  const second = await startBerth({ data: first.data });
  const { items } = await second.get("/apis/kvm.cloud.sap/v1/hypervisors");
  const reporting = items.filter((it) => it.status?.capacity).map((it) => it.metadata.name);
  expect(reporting).toEqual(expect.arrayContaining(written));
  const survivors = await openClaims(second);
  const later = await Promise.all(times(150, () => second.place({ resources })));
  expect(survivors + later.filter(({ hosts }) => hosts.length > 0).length).toBe(100);
  for (const [id, host] of answered) {
    expect((await second.call("DELETE", `/v1/placements/${id}`)).body).toEqual({ id, host });
  }
});

test("SIGTERM finishes the request under way, ends watches and exits with 0", async () => {
  const first = await startBerth();
  await first.apply(aHypervisor("a"));
  const watch = await fetch(`${first.url}/v1/decisions?watch=true`);
  const body = JSON.stringify({ id: "last", resources });
  const socket = connect(Number(new URL(first.url).port), "127.0.0.1");
  const head = ["Host: localhost", "Content-Type: application/json", "Expect: 100-continue"];
  socket.write(
    `POST /v1/placements HTTP/1.1\r\n${head.join("\r\n")}\r\nContent-Length: ${body.length}\r\n\r\n`,
  );
  await once(socket, "readable");
  const stopped = first.stop();
  await first.lineMatching(/"msg":"stopping"/);
  socket.write(body);
  expect(await text(socket)).toMatch(/200 OK.*"hosts":\["a"\]/s);
  await watch.text();
  expect(await stopped).toBe(0);
  for (const line of first.lines) expect(JSON.parse(line)).toMatchObject({ level: "info" });
  expect(await openClaims(await startBerth({ data: first.data }))).toBe(1);
});

test("a second process is refused the data folder, and the first goes on", async () => {
  const first = await startBerth();
  const second = await berth(["serve", "--listen", "127.0.0.1:0", "--data", first.data]);
  expect(second.code).toBe(1);
  expect(second.stderr).toContain(first.data);
  await first.apply(aHypervisor("a"));
  expect((await first.place({ resources })).hosts).toEqual(["a"]);
});

test("a claim expires if its VM never shows up", async () => {
  const server = await startBerth({ args: ["--claim-seconds", "0.5"] });
  await server.apply(aHypervisor("a", { cpu: 4 }));
  expect((await server.place({ id: "ghost", resources })).hosts).toEqual(["a"]);
  await server.lineMatching(/"workloadId":"ghost".*"msg":"claim expired"/);
  await eventually(async () => (await openClaims(server)) === 0);
  expect((await server.get("/v1/status")).domains[0].drift.expiredClaims).toBe(1);
  expect(await server.get("/metrics")).toContain('berth_claims_expired_total{domain="nova"} 1');
  expect((await server.place({ resources })).hosts).toEqual(["a"]);
});
