import { once } from "node:events";
import { connect } from "node:net";
import { afterAll, expect, test } from "vitest";
import { limits } from "../../src/core/limits.ts";
import { cleanUp, eventually, fileWith, onCleanUp, startBerth } from "../support/berth.ts";
import { aHypervisor, aPipeline } from "../support/resources.ts";

afterAll(cleanUp);

const resources = { cpu: 1, memory: "1Gi" };
const times = (count, make) => Array.from({ length: count }, (_, at) => make(at));

/** Blocks the server as a large fleet would, with no load on the machine. */
const slowFilter = `import { defineFilter, pass, z } from "berth-scheduler";
export const slow = defineFilter({
  name: "slow",
  params: z.strictObject({}),
  prepare() {
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 100);
    return () => pass;
  },
});`;

async function slowServer(queueSeconds: string) {
  const plugin = fileWith("slow.mjs", slowFilter);
  const server = await startBerth({ args: ["--plugin", plugin, "--queue-seconds", queueSeconds] });
  const fleet = [aHypervisor("a", { cpu: 1e4, memory: "1Pi" })];
  await eventually(() =>
    server.apply(...fleet, aPipeline("slow", { filters: [{ name: "slow" }] })),
  );
  const claims = async () => (await server.get("/v1/status")).domains[0].claims;
  return { ...server, claims };
}

/** Sends the head of a placement on a connection of its own, and then as much of its body as given. */
async function begin(server, body: string, length = body.length) {
  const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
  await once(socket, "connect");
  const head = `POST /v1/placements HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json`;
  await new Promise((sent) =>
    socket.write(`${head}\r\nContent-Length: ${length}\r\n\r\n${body}`, sent),
  );
  return socket.on("error", () => {});
}

test("what cannot be served in time is refused and claims nothing, and the server recovers", async () => {
  const server = await slowServer("0.5");
  const answers = await Promise.all(
    times(300, () => server.call("POST", "/v1/placements", { resources, pipeline: "slow" })),
  );
  const refused = answers.filter(({ status }) => status !== 200);
  expect(refused.length).toBeGreaterThan(150);
  expect(refused.length).toBeLessThan(300);
  for (const { status, headers, body } of refused) {
    expect([status, headers.get("retry-after")]).toEqual([503, "1"]);
    expect(body.message).toMatch(/overloaded.*0\.5 s \(--queue-seconds\)/);
  }
  expect(await eventually(server.claims)).toBe(300 - refused.length);
  expect((await eventually(() => server.place({ resources }))).hosts).toEqual(["a"]);
});

test("health and metrics pass the line, and a caller that has left gets no claim", async () => {
  const server = await slowServer("600");
  const body = JSON.stringify({ resources, pipeline: "slow" });
  const callers = await Promise.all(times(300, () => begin(server, body)));
  await server.get("/readyz");
  expect(await server.get("/metrics")).toContain("berth_claims");
  for (const socket of callers) socket.destroy();
  expect(await server.claims()).toBeLessThan(150);
});

test("bodies that never arrive fill the backlog only until their callers leave", async () => {
  const server = await startBerth();
  const count = limits.waitingBytes / limits.requestBytes;
  const callers = await Promise.all(times(count, () => begin(server, "{", limits.requestBytes)));
  const dryRun = () => server.call("POST", "/v1/placements", { resources, dryRun: true });
  await eventually(async () => expect((await dryRun()).body.message).toContain("waiting already"));
  await server.get("/healthz");
  for (const socket of callers) socket.destroy();
  await eventually(async () => (await dryRun()).status === 200);
});

test("connections cannot take every file descriptor, and idle ones make room", async () => {
  const server = await startBerth({ openFiles: 512 });
  const call = () => {
    const socket = connect(Number(new URL(server.url).port), "127.0.0.1");
    socket.write("GET /healthz HTTP/1.1\r\nHost: localhost\r\n\r\n");
    onCleanUp(() => socket.destroy());
    return new Promise((end) => {
      socket
        .on("data", () => end("answered"))
        .on("error", () => {})
        .on("close", () => end("closed"));
    });
  };
  let kept = 0;
  while ((await call()) === "answered") kept++;
  expect(kept).toBe(512 - 128);
  await server.lineMatching(/"limit":384.*too many connections/);
  await eventually(async () => (await call()) === "answered");
});
