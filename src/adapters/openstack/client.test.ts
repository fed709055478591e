import { setTimeout as sleep } from "node:timers/promises";
import { afterEach, beforeEach, expect, test } from "vitest";
import { z } from "zod";
import { applicationCredential, OpenStackDouble } from "../../../test/support/openstack-double.ts";
import { OpenStack } from "./client.ts";
import { Nova } from "./nova.ts";
import { Placement } from "./placement.ts";

let double;
let client;
beforeEach(async () => {
  double = await OpenStackDouble.start();
  double.state.populate({ hosts: 4, servers: 6 });
});
afterEach(async () => {
  client.close();
  await double.stop();
});

function connect(cloud = {}, options = {}) {
  client = new OpenStack({ ...double.cloud, ...cloud }, options);
  return new Nova(client);
}

const onCompute = (answer) => (call) =>
  call.url.pathname.startsWith("/compute") ? answer(call) : undefined;

test("reads every page, by link and by offset, with one login", async () => {
  double.pageSize = 2;
  for (let n = 0; n < 5; n++) double.state.addGroup("affinity");
  const nova = connect();
  const lists = await Promise.all([nova.servers(), nova.hypervisors(), nova.serverGroups()]);
  expect(lists.map((list) => new Set(list.map((it) => it.id)).size)).toEqual([6, 4, 5]);
  expect(double.logins).toBe(1);
});

test.each([
  { style: "Keystone", link: { links: { next: "http://other.invalid/v3/things?marker=1" } } },
  { style: "Glance", link: { next: "/v2/things?marker=1" } },
])("follows a link in the style of $style", async ({ link }) => {
  double.services.other = (_, { url }) => ({
    body: url.searchParams.has("marker") ? { things: [2] } : { things: [1], ...link },
  });
  connect();
  const listing = { path: "/things", key: "things", item: z.number() };
  expect(await client.service(["absent", "other"]).list(listing)).toEqual([1, 2]);
});

test.each(["links", "offset"])("gives up on %s that lead in a circle", async (paging) => {
  double.services.other = () => ({ body: { things: [1], next: "?marker=1" } });
  connect();
  const listing = { path: "/things", key: "things", item: z.number(), paging };
  await expect(client.service("other").list(listing)).rejects.toThrow("repeats a page");
});

test("logs in with an application credential", async () => {
  const { id, secret } = applicationCredential;
  const nova = connect({ login: { kind: "application-credential", credential: { id }, secret } });
  expect(await nova.aggregates()).toHaveLength(2);
});

test("logs in again when a token is revoked between two pages", async () => {
  double.pageSize = 2;
  double.intercept = ({ url }) => {
    if (url.searchParams.has("marker")) double.tokens.delete("token-1");
  };
  expect(await connect().servers()).toHaveLength(6);
  expect(double.logins).toBe(2);
});

test("renews a token early, and keeps it while Keystone is down", async () => {
  double.tokenLifeMs = 10;
  const nova = connect({}, { retries: 0 });
  await nova.services();
  await sleep(20);
  await nova.services();
  expect(double.logins).toBe(2);
  await sleep(20);
  double.intercept = ({ method }) => (method === "POST" ? { status: 503 } : undefined);
  expect(await nova.services()).toHaveLength(4);
});

test("does not keep sending a wrong password, and never shows it", async () => {
  const nova = connect({ login: { ...double.cloud.login, password: "wrong-secret" } });
  const errors = [await nova.services().catch(String), await nova.services().catch(String)];
  expect(errors[1]).toContain("auth/tokens answered 401");
  expect(errors.join()).not.toContain("wrong-secret");
  expect(double.calls).toHaveLength(1);
});

test("repeats a read after a fault, but not a write", async () => {
  const faults = [{ hangUp: true }, { status: 503 }];
  double.intercept = onCompute(() => faults.shift());
  const nova = connect();
  expect(await nova.services()).toHaveLength(4);
  faults.push({ status: 503 });
  const action = nova.api.call({ method: "POST", path: "/servers/a/action", body: {} });
  await expect(action).rejects.toMatchObject({ status: 503 });
});

test("ends a call at its deadline", async () => {
  double.intercept = onCompute(() => new Promise(() => {}));
  await expect(connect({}, { timeoutMs: 200 }).services()).rejects.toThrow("no answer in 0.2 s");
});

test("bounds the calls under way", async () => {
  let [open, most] = [0, 0];
  double.intercept = async () => {
    most = Math.max(most, ++open);
    await sleep(10);
    open--;
  };
  const nova = connect({}, { concurrency: 2 });
  await Promise.all(Array.from({ length: 10 }, () => nova.services()));
  expect(most).toBeLessThanOrEqual(2);
});

test("steps down to an older microversion, but not below what it needs", async () => {
  double.newest = { compute: "2.9", placement: "1.36" };
  await expect(connect().services()).rejects.toThrow("offers microversion 2.9; Berth needs 2.64");
  expect(await new Placement(client).providers()).toHaveLength(4);
});

test("names the endpoint that the catalog lacks", async () => {
  await expect(connect({ region: "Two" }).services()).rejects.toThrow(
    'the catalog has no public endpoint for compute in the region "Two"',
  );
});

test("takes a 404 for absence", async () => {
  expect(await connect().server("gone")).toBeUndefined();
  expect(await new Placement(client).allocations("gone")).toBeUndefined();
});
