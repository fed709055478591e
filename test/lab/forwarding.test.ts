import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { createInterface } from "node:readline";
import { json } from "node:stream/consumers";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { selfSignedCertificate } from "../e2e/certificate.ts";
import { cleanUp, clientOf, eventually } from "../support/berth.ts";
import { aNovaRequest } from "../support/nova.ts";
import { aHypervisor } from "../support/resources.ts";
import { startPostgres } from "./support/postgres.ts";
import { replicated, startSite, tokens } from "./support/site.ts";

let site;
let postgres;
beforeAll(async () => {
  [site, postgres] = [await startSite(), await startPostgres()];
}, 900_000);
afterEach(() => site.reset("Hypervisor"));
afterAll(cleanUp);

const nova = "/scheduler/nova/external";
const bearer = (token) => ({ authorization: `Bearer ${token}` });

async function twoReplicas(values = {}, secrets = {}) {
  const url = await postgres.createDatabase();
  const release = await site.install(...replicated(url, values, secrets));
  await site.create(aHypervisor("a", { cpu: 400, memory: "1Ti" }));
  return { release, leader: await release.startPod(), follower: await release.startPod() };
}

/** For what fetch cannot do: choose the caller's address, a CA, or the framing. */
async function request(url, options, body = undefined) {
  const call = (url.startsWith("https:") ? https : http).request(url, { agent: false, ...options });
  const [response] = await once(call.end(body && JSON.stringify(body)), "response");
  return response;
}

test("a follower passes calls on with the caller's own role", async () => {
  const { leader, follower } = await twoReplicas();
  const { headers, body } = await follower.call("POST", nova, aNovaRequest(["a"]));
  expect(body).toEqual({ hosts: ["a"] });
  expect((await leader.explain(headers.get("berth-decision-id"))).claimIsOpen).toBe(true);

  const reader = clientOf(follower.url, bearer(tokens.reader));
  expect(await reader.nova(aNovaRequest(["a"]), "?dryRun=true")).toEqual(["a"]);
  await expect(reader.nova(aNovaRequest(["a"]))).rejects.toThrow("403");
  await expect(clientOf(follower.url).nova(aNovaRequest(["a"]))).rejects.toThrow("401");
  await expect(follower.nova("{")).rejects.toThrow("400");

  const chunked = { ...bearer(tokens.operator), "transfer-encoding": "chunked" };
  const options = { method: "DELETE", headers: chunked };
  await follower.place({ id: "vm", resources: { cpu: 1, memory: "1Gi" } });
  const released = await request(`${follower.url}/v1/placements/vm`, options, { dryRun: [] });
  expect(await json(released)).toEqual({ id: "vm", host: "a" });

  expect(await leader.get("/metrics")).toContain("\nberth_leader 1\n");
  expect(await follower.get("/metrics")).toContain("\nberth_leader 0\n");
  await Promise.all(Array.from({ length: 50 }, () => follower.nova(aNovaRequest(["a"]))));
  expect(follower.lines.filter((line) => !/^\{.*"info"/.test(line))).toEqual([]);
});

test("schedulerAllow judges the caller's address, not the follower's", async () => {
  const { follower } = await twoReplicas({ schedulerAllow: ["127.0.0.2"] });
  const statusFrom = async (localAddress, path, body = undefined) => {
    const options = { method: body ? "POST" : "GET", localAddress };
    return (await request(follower.url + path, options, body)).resume().statusCode;
  };
  expect(await statusFrom("127.0.0.2", nova, aNovaRequest(["a"]))).toBe(200);
  expect(await statusFrom("127.0.0.1", nova, aNovaRequest(["a"]))).toBe(401);
  expect(await statusFrom("127.0.0.2", "/v1/status")).toBe(401);
});

test("calls are passed on over TLS, also while replicas differ in their certificates", async () => {
  const [old, renewed] = [selfSignedCertificate(), selfSignedCertificate()];
  const filesOf = ({ cert, key }) => ({ "tls.crt": cert, "tls.key": key });
  const values = { tls: { secretName: "tls" } };
  const { release, follower } = await twoReplicas(values, { tls: filesOf(old) });
  async function placeThrough({ url }, { cert }) {
    const options = { method: "POST", ca: cert, headers: bearer(tokens.operator) };
    return json(await request(url + nova, options, aNovaRequest(["a"])));
  }
  expect(await placeThrough(follower, old)).toEqual({ hosts: ["a"] });
  await release.setSecret("tls", filesOf(renewed));
  expect(await placeThrough(await release.startPod(), renewed)).toEqual({ hosts: ["a"] });
});

test("a stream flows through a follower, and ends when the leader goes", async () => {
  const { leader, follower } = await twoReplicas();
  const headers = bearer(tokens.reader);
  const stream = await request(`${follower.url}/v1/decisions?watch=true`, { headers });
  const lines = [];
  createInterface({ input: stream })
    .on("line", (line) => lines.push(line))
    .on("error", () => {});
  await leader.nova(aNovaRequest(["a"], { id: "streamed" }));
  await eventually(() => lines.some((line) => line.includes('"workloadId":"streamed"')));
  await leader.stop();
  await eventually(() => stream.destroyed);
});
