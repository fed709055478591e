import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, beforeEach, expect, test } from "vitest";
import { cleanUp, eventually } from "../support/berth.ts";
import { roomPerHost, startBurst } from "./support/burst.ts";
import { leaderOf } from "./support/pod.ts";
import { startPostgres } from "./support/postgres.ts";
import { replicated, startSite } from "./support/site.ts";

const deadlineMs = 20_000;

let site;
let postgres;
beforeAll(async () => {
  [site, postgres] = [await startSite(), await startPostgres()];
}, 900_000);
afterAll(cleanUp);

let release;
let leader;
let follower;
let burst;
beforeEach(async () => {
  release = await site.install(...replicated(await postgres.createDatabase()));
  leader = await release.startPod();
  follower = await release.startPod();
  expect(await leaderOf(site, release)).toBe(leader.url);
  burst = await startBurst(site, [leader, follower], release.name);
});
afterEach(() => site.reset("Hypervisor"));

async function expectService(through, { annotate }) {
  const began = performance.now();
  await burst.served(through, deadlineMs);
  await annotate(`service after ${Math.round(performance.now() - began)} ms`);
}

/** Every host is exactly full, and every VM that got a host is claimed there or runs there. */
async function expectPromisesKept(replica) {
  const statuses = await burst.finish(replica);
  expect([...statuses].filter((it) => it && it !== 200 && it !== 503)).toEqual([]);
  const placed = burst.calls.filter(({ host }) => host);
  const counts = burst.hosts.map((name) => placed.filter(({ host }) => host === name).length);
  expect(counts).toEqual(burst.hosts.map(() => roomPerHost));

  const running = (await site.list("Hypervisor")).flatMap(({ status }) => status.instances ?? []);
  expect(running.length).toBeGreaterThan(0);
  for (const { id, host } of placed) {
    const claimIsOpen = !running.some((it) => it.id === id);
    await eventually(async () => {
      expect(await replica.explain(id)).toMatchObject({ claim: { host }, claimIsOpen });
      return true;
    }, 5000);
  }
}

const slow = { timeout: 180_000 };

test("the leader is killed", slow, async (context) => {
  await leader.stop("SIGKILL");
  await expectService([follower], context);
  await expectPromisesKept(follower);
  expect(existsSync(follower.data)).toBe(false);
});

test("the leader is frozen past its Lease, and resumes", slow, async (context) => {
  leader.child.kill("SIGSTOP");
  await expectService([follower], context);
  await sleep(1000);
  leader.child.kill("SIGCONT");
  await expectService([leader, follower], context);
  expect(await leaderOf(site, release)).toBe(follower.url);
  await expectPromisesKept(leader);
});

test("the API server restarts, after more than a Lease's length", slow, async (context) => {
  await site.restartApiServer(() => sleep(8000));
  await expectService([leader, follower], context);
  await expectPromisesKept(follower);
});

test("PostgreSQL crashes and restarts", slow, async (context) => {
  await postgres.restart(async () => {
    await eventually(async () => (await leader.call("GET", "/readyz")).status === 503);
    await sleep(1000);
  });
  await expectService([leader, follower], context);
  await expectPromisesKept(follower);
  expect([...leader.lines, ...follower.lines].join()).not.toContain(postgres.password);
});

test("a leader that is told to stop gives its Lease up", slow, async (context) => {
  expect(await leader.stop()).toBe(0);
  expect(await leaderOf(site, release)).not.toBe(leader.url);
  await expectService([follower], context);
  await expectPromisesKept(follower);
});
