import { once } from "node:events";
import { createServer } from "node:http";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cleanUp, launch, onCleanUp } from "../support/berth.ts";
import { installOpenStack, python, pythonEnv, scripts } from "./support/openstack-setup.ts";

// Nova's own filters, weighers and seeded draw, beside a stand-in for Berth that says anything.

let nova;
let berth;
let reply;
let bodies = [];
let serial = 0;

beforeAll(async () => {
  await installOpenStack();
  nova = launch(python, [join(scripts, "choices.py")], { env: pythonEnv });
  const server = createServer(async (request, response) => {
    const sent = await json(request);
    bodies.push(sent);
    const { status = 200, headers = {}, body } = reply(sent.hosts.map((it) => it.host));
    response.writeHead(status, headers).end(JSON.stringify(body));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close());
  berth = { url: `http://127.0.0.1:${server.address().port}`, timeout: 30 };
}, 600_000);

afterAll(cleanUp);

/** By seed and then by server, the nodes in Nova's final order. */
async function orders(given, answer = undefined) {
  [reply, bodies] = [answer, []];
  nova.child.stdin.write(`${JSON.stringify({ ...given, serial: ++serial })}\n`);
  return JSON.parse((await nova.lineMatching(new RegExp(`^case ${serial} (.*)`)))[1]);
}

const reversed = (names) => ({ body: { hosts: names.toReversed() } });
const hosts = ["a", "b", "c"].map((host, at) => ({ host, used_mib: at * 8192 }));

describe.each([
  { name: "by default", site: {} },
  { name: "with a subset of 3", site: { host_subset_size: 3 } },
  { name: "with shuffled ties", site: { shuffle_best_same_weighed_hosts: true } },
  { name: "when the site packs", site: { ram_weight_multiplier: -2, host_subset_size: 2 } },
])("$name, Nova orders a batch as it does without the plugin", ({ site }) => {
  const tied = [..."hcfadgbe"].map((host, at) => ({ host, used_mib: (at % 3) * 4096 }));
  const given = { hosts: tied, site, servers: 4, seeds: 10 };

  test.each([
    { when: "in shadow mode", headers: { "berth-shadow": "true" }, body: { hosts: [] } },
    { when: "after an error", status: 503, body: {} },
    { when: "after a stranger's name", body: { hosts: ["b", "stranger"] } },
  ])("$when", async (answer) => {
    const stock = await orders(given);
    expect(stock[9][3]).toHaveLength(8);
    expect(await orders({ ...given, berth }, () => answer)).toEqual(stock);
    expect(bodies.length).toBeGreaterThan(0);
  });
});

test("Berth hears the site's own weighers, and no others", async () => {
  const weight_classes = ["nova.scheduler.weights.ram.RAMWeigher"];
  await orders({ hosts, berth, site: { weight_classes, ram_weight_multiplier: -2 } }, reversed);
  expect(bodies[0].weights).toEqual({ a: -2, b: -1.875, c: -1.75 });
  expect(bodies[0].hosts.map((it) => it.host)).toEqual(["c", "b", "a"]);
});

test("among 2,000 hosts, Berth's order outvotes Nova's heaviest weigher", async () => {
  const many = Array.from({ length: 2000 }, (_, at) => ({ host: `${at}`, failed_builds: at % 2 }));
  const wanted = many.map((it) => it.host).toReversed();
  const answer = () => ({ body: { hosts: wanted } });
  expect(await orders({ hosts: many, berth }, answer)).toEqual([[wanted]]);
});

test("the nodes behind one host keep Nova's order", async () => {
  const nodes = hosts.map((it) => ({ ...it, host: "ironic", node: it.host })).toReversed();
  const answer = () => ({ body: { hosts: ["ironic", "kvm"] } });
  const found = await orders({ hosts: [{ host: "kvm" }, ...nodes], berth }, answer);
  expect(found).toEqual([[["a", "b", "c", "kvm"]]]);
});

test("a failure within a batch leaves nothing of the order before it", async () => {
  const onlyFirst = (names) => (bodies.length === 1 ? reversed(names) : { status: 500 });
  const [[first, second]] = await orders({ hosts, berth, servers: 2 }, onlyFirst);
  expect([first.join(""), second.join("")]).toEqual(["cba", "abc"]);
});

test("told to refuse, it refuses all but a rebuild", async () => {
  const given = { hosts, berth: { ...berth, on_failure: "refuse" } };
  const failing = () => ({ status: 503 });
  expect(await orders(given, failing)).toEqual([[[]]]);
  const hints = { _nova_check_type: ["rebuild"] };
  expect(await orders({ ...given, hints }, failing)).toEqual([[["a", "b", "c"]]]);
});

test.each([
  { status: 503, calls: 3 },
  { status: 400, calls: 10 },
])("of ten requests that get $status, $calls reach Berth", async ({ status, calls }) => {
  await orders({ hosts, seeds: 10, berth: { ...berth, breaker_seconds: 600 } }, () => ({ status }));
  expect(bodies).toHaveLength(calls);
});
