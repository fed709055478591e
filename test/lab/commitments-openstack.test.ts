import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { afterAll, beforeAll, expect, test, vi } from "vitest";
import { cleanUp, eventually, onCleanUp, startBerth } from "../support/berth.ts";
import { hypervisors } from "../support/inventory.ts";
import { LimesDouble, readyOf, reservationsOf } from "../support/limes.ts";
import { publicData } from "../support/public-data.ts";
import { startOpenStack } from "./support/openstack.ts";
import { adminOf } from "./support/openstack-api.ts";
import { freePorts } from "./support/programs.ts";

// Two hosts take four servers each. Nova ranks, and its Placement knows of no reservation.

vi.setConfig({ testTimeout: 240_000 });

const quarterMb = (262_144 - 512) / 4;
const limes = new LimesDouble();
let [cloud, berth, flavor, owner, stranger] = [];

async function aProject(name) {
  const { project } = await cloud.keystone("POST", "/projects", { project: { name } });
  const [user] = (await cloud.keystone("GET", "/users?name=admin")).users;
  const [role] = (await cloud.keystone("GET", "/roles?name=admin")).roles;
  await cloud.keystone("PUT", `/projects/${project.id}/users/${user.id}/roles/${role.id}`);
  limes.discover(project.id);
  return { ...adminOf(cloud.urls, name), id: project.id, servers: [] };
}

/** In Keystone's catalog, and closed to a call without a token. */
async function serveLimes() {
  const server = createServer(async (request, response) => {
    const url = new URL(request.url, "http://127.0.0.1");
    const hasToken = request.headers["x-auth-token"]?.startsWith("gAAAA");
    const reply = hasToken ? await limes.route(url.pathname, { url }) : { status: 401, text: "" };
    response.writeHead(reply.status ?? 200).end(reply.text ?? JSON.stringify(reply.body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close().closeAllConnections());
  const type = "resources";
  const { service } = await cloud.keystone("POST", "/services", {
    service: { type, name: "limes" },
  });
  const url = `http://127.0.0.1:${server.address().port}/`;
  const endpoint = { service_id: service.id, interface: "public", region_id: "RegionOne", url };
  await cloud.keystone("POST", "/endpoints", { endpoint });
}

beforeAll(async () => {
  const [port] = await freePorts(1);
  cloud = await startOpenStack({ hostCount: 2, berth: { url: `http://127.0.0.1:${port}` } });
  await serveLimes();
  flavor = await cloud.flavor({ name: "quarter", ram: quarterMb });
  [owner, stranger] = [await aProject("owner"), await aProject("stranger")];
  berth = await startBerth({
    args: [
      ...[
        "--listen",
        `127.0.0.1:${port}`,
        "--cloud",
        cloud.name,
        "--limes",
        "--limes-seconds",
        "2",
      ],
      ...["--cloud-poll-seconds", "1", "--cloud-stale-seconds", "120"],
    ],
    env: cloud.env,
  });
}, 600_000);
afterAll(cleanUp);

/** Boots servers until Nova refuses one, and says how many it took. */
async function fill(project) {
  for (let count = 0; ; count++) {
    const server = await project.boot(flavor);
    if (server.status === "ACTIVE") project.servers.push(server);
    else {
      expect(server.fault.message).toMatch(/^No valid host/);
      project.refused = server.id;
      return count;
    }
  }
}

const expectSummaries = (part, wanted) =>
  eventually(async () => {
    const items = await reservationsOf(berth, owner.id);
    expect(items.map((it) => readyOf(it).status)).toEqual(wanted.map(() => "True"));
    expect(items.map((it) => it.status.berth.summary[part]).sort()).toEqual(wanted);
    return items;
  }, 60_000);

const slot = "2 cpu, 63.88Gi";
let commitment;

test("a commitment's servers all boot after another project has filled the cloud", async () => {
  commitment = limes.commit(owner.id, "instances_quarter", 3);
  const slots = await expectSummaries("held", [slot, slot, slot]);
  expect(await fill(stranger)).toBe(5);
  expect(await fill(owner)).toBe(3);
  expect(owner.servers.map(({ host }) => host).sort()).toEqual(
    slots.map((it) => it.status.host).sort(),
  );
  await expectSummaries("used", [slot, slot, slot]);
});

test("the room of a server that is deleted is its owner's again, and no one else's", async () => {
  await owner.remove(owner.servers.pop().id);
  expect(await fill(stranger)).toBe(0);
  await expectSummaries("held", ["-", "-", slot]);
});

test("a bare commitment keeps the zone's memory, less what the project runs", async () => {
  const [sample] = JSON.parse(
    readFileSync(publicData("limes/commitments-list.json"), "utf8"),
  ).commitments;
  const { expires_at } = commitment;
  commitment.status = "superseded";
  limes.commit(owner.id, "cores", 100, { ...sample, availability_zone: "nova", expires_at });
  limes.commit(owner.id, "ram", 5 * quarterMb, { unit: "MiB" });
  await Promise.all(stranger.servers.splice(2).map(({ id }) => stranger.remove(id)));
  await eventually(async () => {
    const { items } = await berth.get(hypervisors);
    return items.flatMap(({ status }) => status.instances).length === 4;
  });
  const items = await expectSummaries("held", ["191.63Gi", "96 cpu"]);
  expect(JSON.stringify(items) + berth.lines).not.toContain(sample.transfer_token);

  expect(await fill(stranger)).toBe(1);
  const { explanation } = await berth.explain(stranger.refused);
  expect(explanation.reasons.map(({ code }) => code)).toEqual(["zone-reserved"]);
  expect(await fill(owner)).toBe(3);
  await expectSummaries("held", ["-", "90 cpu"]);
});

test("berth reserve takes a flavor's size from Nova", async () => {
  await stranger.remove(stranger.servers.pop().id);
  const reserve = (name) => berth.cli(["reserve", "--project", owner.id, "--flavor", name]);
  await eventually(async () =>
    expect((await reserve("quarter")).stdout).toContain(`holds ${slot} on node`),
  );
  expect(await reserve("none")).toMatchObject({
    code: 1,
    stdout: expect.stringMatching(/flavor none is unknown: Nova lacks it/),
  });
});
