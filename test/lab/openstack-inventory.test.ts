import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { OpenStack } from "../../src/adapters/openstack/client.ts";
import { loadCloud } from "../../src/adapters/openstack/cloud-config.ts";
import { Nova } from "../../src/adapters/openstack/nova.ts";
import { cleanUp, eventually, onCleanUp } from "../support/berth.ts";
import { hypervisors } from "../support/inventory.ts";
import { startFollowedCloud } from "./support/followed-cloud.ts";

vi.setConfig({ testTimeout: 240_000 });

const tokenSeconds = 10;

let lab;
let cloud;
let berth;
let small;
const ids = [];
beforeAll(async () => {
  lab = await startFollowedCloud({ hostCount: 3, maxLimit: 2, tokenSeconds });
  ({ cloud, berth } = lab);
  small = await cloud.flavor();
}, 600_000);
afterAll(cleanUp);

const boot = async (more = {}) => ids.push((await cloud.boot(small, more)).id);
const problem = async () =>
  (await berth.get("/v1/status")).data.find(({ kind }) => kind === "OpenStack").problem;

async function described() {
  const { items } = await berth.get(hypervisors);
  return items.flatMap(({ status }) => status.berth.servers);
}

async function expectAllKnown() {
  await lab.expectInStep();
  await eventually(async () => {
    expect((await described()).map(({ id }) => id).sort()).toEqual(ids.toSorted());
    return true;
  });
}

test("lists of several pages lose nothing", async () => {
  for (const name of ["a", "b", "c"]) {
    const body = { server_group: { name, policy: "soft-affinity" } };
    const { server_group } = await cloud.nova("POST", "/os-server-groups", body);
    await boot({ hints: { group: server_group.id } });
  }
  await berth.stop();
  berth = await lab.start();
  expect(new Set((await described()).flatMap(({ group }) => group ?? [])).size).toBe(3);
  await expectAllKnown();
});

test("an expired token loses nothing", async () => {
  await sleep(tokenSeconds * 1000);
  await boot();
  await expectAllKnown();
});

test("an application credential logs in", async () => {
  const [{ id: user }] = (await cloud.keystone("GET", "/users?name=admin")).users;
  const { application_credential: made } = await cloud.keystone(
    "POST",
    `/users/${user}/application_credentials`,
    { application_credential: { name: "berth" } },
  );
  const client = new OpenStack(
    loadCloud("envvars", {
      OS_AUTH_URL: cloud.urls.identity,
      OS_APPLICATION_CREDENTIAL_ID: made.id,
      OS_APPLICATION_CREDENTIAL_SECRET: made.secret,
    }),
  );
  onCleanUp(() => client.close());
  expect(await new Nova(client).servers()).toHaveLength(ids.length);
});

test("a restart of Nova loses nothing", async () => {
  await cloud.stopNova();
  await eventually(async () => /keeping the figures/.test(await problem()));
  expect(await described()).toHaveLength(ids.length);

  await cloud.startNova();
  await cloud.remove(ids.pop());
  await eventually(async () => (await problem()) === undefined);
  await boot();
  await lab.expectOnFirstChoice(await cloud.server(ids.at(-1)));
  await expectAllKnown();
});
