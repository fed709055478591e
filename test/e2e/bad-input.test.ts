import { once } from "node:events";
import { request } from "node:http";
import { json } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { cleanUp, startBerth } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor } from "../support/resources.ts";

const nova = "/scheduler/nova/external";
const placements = "/v1/placements";
const hypervisors = "/apis/kvm.cloud.sap/v1/hypervisors";
const resources = { cpu: 1, memory: "1Gi" };

let server;
beforeAll(async () => {
  server = await startBerth();
  await server.apply(aHypervisor("a", { cpu: 1000, memory: "4Ti" }), aHypervisor("constructor"));
});
afterEach(async () => {
  expect((await server.place({ resources, dryRun: true })).hosts).toHaveLength(2);
  expect(server.lines.filter((line) => line.includes('"level":"error"'))).toEqual([]);
});
afterAll(cleanUp);

const nested = (depth) => `{"spec":${"[".repeat(depth)}${"]".repeat(depth)}}`;

describe.each([nova, placements, "/v1/apply", hypervisors])("POST %s", (path) => {
  test.each([
    ["text", "hello", /not valid JSON/],
    ["cut-off JSON", '{"spec": {', /not valid JSON/],
    ["bytes that are not text", Buffer.from([0xff, 0xfe, 0, 0x80]), /not valid JSON/],
    ["nothing", "", /required|object/],
    ["null", "null", /object/],
    ["a list", "[]", /object/],
    ["a number", "7", /object/],
    ["100 levels", nested(100), /limit of 64 levels/],
    ["500,000 levels", nested(500_000), /limit of 64 levels/],
    ["2,000,000 levels", nested(2_000_000), /limit of 64 levels/],
  ])("refuses %s", async (_, body, message) => {
    const answer = await server.call("POST", path, body);
    expect(answer.status).toBe(400);
    expect(answer.body).toMatchObject({ kind: "Status", message: expect.stringMatching(message) });
  });

  test("refuses an oversized body before it is sent", async () => {
    const headers = { "content-type": "application/json", "content-length": 32 * 2 ** 20 + 1 };
    const call = request(server.url + path, { method: "POST", headers }).on("error", () => {});
    call.flushHeaders();
    const [response] = await once(call, "response");
    expect(await json(response)).toMatchObject({
      code: 413,
      message: expect.stringContaining("32Mi"),
    });
    call.destroy();
  });
});

test.each([
  [placements, { resources: { cpu: "many", memory: "1Gi" } }, "resources.cpu"],
  [placements, { resources: { cpu: -1, memory: "1Gi" } }, "resources.cpu"],
  [placements, { resources: { cpu: 1, memory: 1e300 } }, "resources.memory"],
  [placements, { resources: { cpu: 1, memory: 16 } }, "resources.memory"],
  [placements, { resources, id: 7 }, "id"],
  [placements, { resources, dryRun: "yes" }, "dryRun"],
  [placements, { resources, cells: 1000 }, "cells"],
  [placements, { resources, group: { id: "g", policy: "apart" } }, "group.policy"],
  [placements, { resources, pipeline: "__proto__" }, "pipeline"],
  [nova, { ...aNovaRequest([]), hosts: "a" }, "hosts"],
  [nova, { ...aNovaRequest([]), hosts: [null] }, "hosts[0]"],
  [nova, { ...aNovaRequest(["a"]), weights: { a: "1" } }, "weights.a"],
  [nova, { ...aNovaRequest(["toString"]), weights: {} }, "weights.toString"],
  [nova, aNovaRequest(["a"], { vcpus: "four" }), expect.stringMatching(/\.vcpus$/)],
  [nova, aNovaRequest(["a"], { pipeline: "missing" }), "pipeline"],
])("%s names the field at fault (%#)", async (path, body, field) => {
  const answer = await server.call("POST", path, body);
  expect(answer.status).toBe(400);
  expect(answer.body.details.causes[0].field).toEqual(field);
});

test("deep nesting in the host list is refused or ignored", async () => {
  const deep = `${"[".repeat(200_000)}${"]".repeat(200_000)}`;
  const body = JSON.stringify(aNovaRequest(["a"]));
  const weight = await server.call("POST", nova, body.replace('{"a":0}', `{"a":${deep}}`));
  expect(weight.status).toBe(400);
  const extra = body.replace('"hypervisor_hostname":"a"', `"hypervisor_hostname":${deep}`);
  expect((await server.call("POST", nova, extra)).body).toEqual({ hosts: ["a"] });
});

test("hosts named like JavaScript's own properties are hosts like any other", async () => {
  const names = ["__proto__", "toString", "constructor", "a"];
  const hosts = await server.nova(aNovaRequest(names, { id: "odd-hosts" }));
  expect(hosts.slice(0, 2).sort()).toEqual(["a", "constructor"]);
  expect(hosts.slice(2).sort()).toEqual(["__proto__", "toString"]);
  const { hostVerdict } = await server.get("/v1/decisions/odd-hosts?host=__proto__");
  expect(hostVerdict).toMatchObject({ name: "__proto__", accepted: true });
  expect((await server.call("POST", hypervisors, aHypervisor("__proto__"))).status).toBe(422);
  expect((await server.call("GET", `${hypervisors}/__proto__`)).status).toBe(404);
});

test.each(["__proto__", "a/b?c#d", "naïve 機械", "'; --"])(
  "%j will do as an id, a group and a project",
  async (id) => {
    const group = { id, policy: "affinity" };
    const { hosts } = await server.place({ id, project: id, group, resources });
    expect(await server.explain(id)).toMatchObject({ workloadId: id, host: hosts[0] });
    const released = await server.call("DELETE", `${placements}/${encodeURIComponent(id)}`);
    expect(released.body).toEqual({ id, host: hosts[0] });
  },
);

test.each(["constructor", "toString"])("no host has a resource named %s", async (name) => {
  expect((await server.place({ resources: { ...resources, [name]: 1 } })).hosts).toEqual([]);
});

test("a patch with __proto__ changes no other object", async () => {
  const patch = '{"spec":{"__proto__":{"maintenance":"manual"}}}';
  expect((await server.call("PATCH", `${hypervisors}/a`, patch)).status).toBeLessThan(500);
});

test("a BOM and a careless content type are accepted", async () => {
  const body = `\uFEFF${JSON.stringify({ resources, dryRun: true })}`;
  for (const type of ["application/x-www-form-urlencoded", "text/plain"]) {
    expect((await server.call("POST", placements, body, { "content-type": type })).status).toBe(
      200,
    );
  }
});

test.each([
  ["GET", "/nowhere", 404],
  ["GET", placements, 405],
  ["GET", "/v1/decisions/%E0%A4", 400],
  ["GET", "/v1/decisions?limit=0", 400],
  ["GET", "/v1/decisions?outcome=lost", 400],
  ["GET", `${hypervisors}?limit=-1`, 400],
  ["GET", `${hypervisors}?labelSelector=a+b`, 400],
])("%s %s gives a Status with %i", async (method, path, code) => {
  expect((await server.call(method, path)).body).toMatchObject({ kind: "Status", code });
});
