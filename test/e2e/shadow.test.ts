import { once } from "node:events";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { afterEach, expect, test } from "vitest";
import { cleanUp, onCleanUp, startBerth } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor } from "../support/resources.ts";

afterEach(cleanUp);

const route = "/scheduler/nova/external";
const full = aHypervisor("full", { status: { allocation: { cpu: 0, memory: "124Gi" } } });

const exemption = (...projects) => ({
  apiVersion: "scheduling.berth/v1alpha1",
  kind: "ShadowExemption",
  metadata: { name: "pilots" },
  spec: { projects },
});

async function shadowing(...args) {
  const server = await startBerth({ args });
  await server.apply(full, aHypervisor("a"), aHypervisor("b", { cpu: 8, memory: "16Gi" }));
  return server;
}

/** Answers as Cortex does: plain text on an error, and null for no host. */
async function aCortex() {
  const cortex = { bodies: [], hosts: null, status: 200, url: "" };
  const server = createServer(async (request, response) => {
    cortex.bodies.push([request.url, await json(request)]);
    response.statusCode = cortex.status;
    response.end(cortex.status === 200 ? JSON.stringify({ hosts: cortex.hosts }) : "failed\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  cortex.url = `http://127.0.0.1:${server.address().port}`;
  return cortex;
}

test("the caller's order stands, its choice is claimed, and the report leads with the veto", async () => {
  const server = await shadowing("--shadow");
  const vetoed = await server.call(
    "POST",
    route,
    aNovaRequest({ a: 1, full: 2, b: 1 }, { id: "x" }),
  );
  expect(vetoed.body).toEqual({ hosts: ["full", "a", "b"] });
  expect(vetoed.headers.get("berth-shadow")).toBe("true");
  expect(await server.explain("x")).toMatchObject({ host: "a", claim: { host: "full" } });
  await server.nova(aNovaRequest({ a: 2, b: 1 }));
  await server.nova(aNovaRequest({ a: 2, b: 1 }, { id: "y", pipeline: "pack" }));

  expect(await server.get("/v1/shadow-report")).toMatchObject({
    ...{ calls: 3, agreed: 1, preferredAnother: 1, vetoed: 1 },
    differences: [{ workloadId: "y", host: "b", shadow: { choice: "a" } }],
  });
  const { stdout } = await server.cli(["shadow-report"]);
  expect(stdout).toMatch(
    /^Berth would have vetoed 1 choice.\n.* x +create +full +a +memory is short by 4Gi/s,
  );
  expect((await server.cli(["explain", "x"])).stdout).toMatch(/shadow +the caller chose full/);
});

test("a batch that Berth would refuse keeps its claims, and its last call is not counted", async () => {
  const server = await shadowing("--shadow");
  const batch = (id, hosts) =>
    aNovaRequest(hosts, { id, requestId: "r", spec: { num_instances: 2 } });
  for (const body of [batch("x", ["a"]), batch("y", ["full"]), batch("y", ["a"])]) {
    expect(await server.nova(body)).toEqual(Object.keys(body.weights));
  }
  expect((await server.get("/v1/status")).domains[0].claims).toBe(2);
  expect(await server.get("/v1/shadow-report")).toMatchObject({ calls: 2, vetoed: 1 });
});

test("an exemption lifts it for one project, with no restart", async () => {
  const server = await shadowing("--shadow");
  const ask = (project_id) => server.nova(aNovaRequest(["full", "a"], { spec: { project_id } }));
  await server.apply(exemption("pilot"));
  expect([await ask("pilot"), await ask("other")]).toEqual([["a"], ["full", "a"]]);
  await server.apply(exemption("*"));
  expect(await ask("other")).toEqual(["a"]);
  await server.cli(["delete", "shadowexemption", "pilots"]);
  expect(await ask("pilot")).toEqual(["full", "a"]);
});

test("with --compare-url the other scheduler's answer is returned and compared", async () => {
  const cortex = await aCortex();
  const server = await shadowing("--compare-url", cortex.url);
  const body = aNovaRequest(["a", "full"], { id: "x" });
  cortex.hosts = ["full"];
  const answer = await server.call("POST", route, body);
  expect([answer.body, answer.headers.get("berth-shadow")]).toEqual([{ hosts: ["full"] }, null]);
  expect(cortex.bodies).toEqual([[route, body]]);
  expect(await server.nova({ ...body, pipeline: "only-cortex-has-it" })).toEqual(["full"]);
  expect(await server.nova({ spec: "unreadable" })).toEqual(["full"]);

  cortex.hosts = null;
  expect(await server.nova(aNovaRequest(["a"]))).toEqual([]);
  cortex.status = 500;
  expect((await server.call("POST", route, aNovaRequest(["a"]))).status).toBe(503);
  expect(await server.get("/v1/shadow-report")).toMatchObject({
    vetoed: 1,
    foundRoom: 1,
    agreed: 1,
  });
  expect((await server.get("/v1/status")).domains[0].claims).toBe(2);
});
