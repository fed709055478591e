import { once } from "node:events";
import { createServer } from "node:http";
import { afterEach, expect, test } from "vitest";
import { cleanUp, onCleanUp } from "../../../test/support/berth.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { ApiClient, Unreachable } from "./client.ts";
import { Credentials } from "./credentials.ts";
import { RemoteStore } from "./remote-store.ts";

afterEach(cleanUp);

/** A server that gives these answers in turn, and the last one from then on. */
async function scripted(answers, endpoint = {}) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    (answers[requests.length - 1] ?? answers.at(-1))(response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const client = new ApiClient({ url: `http://127.0.0.1:${server.address().port}`, ...endpoint });
  onCleanUp(() => server.close().closeAllConnections());
  return { client, requests };
}

const answer =
  (code, headers = {}) =>
  (response) =>
    response.writeHead(code, headers).end("{}");
const ok = answer(200);
const hangUp = (response) => response.destroy();
const path = "/";

test("sends even a POST again after a 429 that says when", async () => {
  const { client, requests } = await scripted([answer(429, { "retry-after": "0" }), ok]);
  expect(await client.json({ method: "POST", path })).toEqual({});
  expect(requests).toHaveLength(2);
});

test.each([
  { name: "has no Retry-After", headers: {}, calls: 1 },
  { name: "has a garbled Retry-After", headers: { "retry-after": "soon" }, calls: 1 },
  { name: "asks for an hour", headers: { "retry-after": "3600" }, calls: 1 },
  { name: "outlasts the deadline", headers: { "retry-after": "9" }, calls: 1 },
  { name: "keeps coming", headers: { "retry-after": "0" }, calls: 6 },
])("gives up on a 429 that $name", async ({ headers, calls }) => {
  const { client, requests } = await scripted([answer(429, headers)], { timeoutMs: 8000 });
  await expect(client.json({ path })).rejects.toMatchObject({ reason: "TooManyRequests" });
  expect(requests).toHaveLength(calls);
});

test.each([
  { method: "GET", after: [ok], outcome: "fulfilled", calls: 3 },
  { method: "PUT", after: [ok], outcome: "fulfilled", calls: 3 },
  { method: "GET", after: [hangUp], outcome: "rejected", calls: 3 },
  { method: "POST", after: [ok], outcome: "rejected", calls: 2 },
  { method: "PATCH", after: [ok], outcome: "rejected", calls: 2 },
])("a $method on a stale connection is $outcome", async ({ method, after, outcome, calls }) => {
  const { client, requests } = await scripted([ok, hangUp, ...after]);
  await client.json({ path });
  const [{ status }] = await Promise.allSettled([client.json({ method, path })]);
  expect([status, requests.length]).toEqual([outcome, calls]);
});

function trickle(response) {
  const timer = setInterval(() => response.write(" "), 10);
  response.on("close", () => clearInterval(timer));
}

test.each([
  { name: "a silent server", respond: () => {} },
  { name: "an answer that never ends", respond: trickle },
  { name: "a stuck login", respond: ok, credentials: new Credentials(() => new Promise(() => {})) },
])("the endpoint's deadline covers $name", async ({ respond, credentials }) => {
  const { client } = await scripted([respond], { timeoutMs: 200, credentials });
  const error = await client.json({ path }).catch((it) => it);
  expect(error).toBeInstanceOf(Unreachable);
  expect(error.message).toContain("no answer in 0.2 s");
});

test("renews a refused credential once for each call", async () => {
  let serial = 0;
  const issue = async () => ({ credential: { token: `t${++serial}` }, expiresAt: Infinity });
  const { client, requests } = await scripted([answer(401)], {
    credentials: new Credentials(issue),
  });
  await expect(client.json({ path })).rejects.toMatchObject({ reason: "Unauthorized" });
  expect(requests.map((it) => it.headers.authorization)).toEqual(["Bearer t1", "Bearer t2"]);
});

test.each([
  { name: "ends it at once", respond: (it) => it.end(), want: /ends every watch/, calls: 3 },
  { name: "falls silent", respond: (it) => it.flushHeaders(), want: /no answer/, calls: 1 },
])("a watch fails when the server $name", async ({ respond, want, calls }) => {
  const { client, requests } = await scripted([respond]);
  const store = new RemoteStore(client, { watchSeconds: 1 });
  const watching = store.watch(hypervisorKind, "1", () => {}, new AbortController().signal);
  await expect(watching).rejects.toThrow(want);
  expect(requests).toHaveLength(calls);
});
