import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cleanUp, eventually } from "../support/berth.ts";
import { startFollowing } from "../support/inventory.ts";
import {
  aDescheduling,
  deschedulings,
  startMigratingDouble,
  startMoving,
  withMoves,
} from "../support/moves.ts";
import { aNovaRequest } from "../support/nova.ts";
import { fault } from "../support/openstack-routes.ts";

afterAll(cleanUp);

const reasonOf = (status) => status.conditions.find(({ type }) => type === "Ready").reason;

describe.concurrent("with --allow-moves", () => {
  let double;
  let berth;
  const faults = new Map();
  const aServer = (more = {}) => double.state.addServer(double.hosts.a, more);
  beforeAll(async () => {
    double = await startMigratingDouble("a", "b", "c", "operated");
    double.intercept = (call) =>
      faults.get(/servers\/([^/]+)/.exec(call.url.pathname)?.[1])?.(call);
    berth = await startMoving(double, {
      args: ["--max-moves", "50", "--max-moves-per-host", "50"],
    });
  });
  afterAll(() => berth.holdsNothing());

  test("a running VM moves live, and is not done before Nova's record is", async () => {
    const server = aServer();
    const stop = double.stopBefore(server, "completed");
    await berth.deschedule(server, { prevHost: "a", targetHost: "b" });
    await stop.reached;
    expect(server).toMatchObject({ status: "ACTIVE", host: { name: "b" } });
    await berth.says(server, /the migration to b is running/);
    stop.release();
    expect(await berth.ended(server)).toMatchObject({
      newHost: "b",
      newHostType: "novaComputeHostName",
      conditions: [
        { type: "Ready", status: "True", reason: "DeschedulingSucceeded" },
        { type: "InProgress", status: "False" },
      ],
      berth: { phase: "Succeeded", method: "live", attempts: 1 },
    });
    expect(double.callsFor(server)).toEqual(["live-migration b"]);
    expect(await berth.get("/metrics")).toMatch(/moves_total\{origin="descheduling",outcome="succ/);
  });

  test("Nova's question about the move is answered with the held target", async () => {
    const server = aServer();
    const stop = double.stopBefore(server, "scheduled");
    await berth.deschedule(server, { targetHost: "c" });
    await stop.reached;
    const hints = { _nova_check_type: ["live_migrate"] };
    const request = aNovaRequest(
      { b: 9, c: 1 },
      { id: server.id, vcpus: 2, memoryMb: 4096, hints },
    );
    expect((await berth.nova(request))[0]).toBe("c");
    stop.release();
    expect((await berth.ended(server)).newHost).toBe("c");
  });

  test("an earlier migration's record is not taken for this one's", async () => {
    const server = aServer();
    double.state.addMigration(server, { status: "error", dest_compute: "b" });
    const stop = double.stopBefore(server, "listed");
    await berth.deschedule(server, { targetHost: "b" });
    await berth.says(server, /not listed yet/);
    stop.release();
    expect((await berth.ended(server)).berth).toMatchObject({ phase: "Succeeded", attempts: 1 });
  });

  test("a stopped VM moves cold, is confirmed, and stays stopped", async () => {
    const server = aServer({ status: "SHUTOFF" });
    await berth.deschedule(server, { targetHost: "b" });
    expect((await berth.ended(server)).berth).toMatchObject({ phase: "Succeeded", method: "cold" });
    expect(server).toMatchObject({ status: "SHUTOFF", host: { name: "b" } });
  });

  test.for([
    ["a veto", "scheduled", /ended as error: No valid host was found/],
    ["a rollback", "moved", /ended as failed/],
  ])("after %s the VM is ACTIVE, and goes to another host", async ([, failing, lastError]) => {
    const server = aServer();
    double.script(server, (stage) =>
      stage === failing && double.callsFor(server).length === 1
        ? "No valid host was found."
        : undefined,
    );
    await berth.deschedule(server);
    const status = await berth.ended(server);
    expect(status.berth).toMatchObject({ phase: "Succeeded", attempts: 2 });
    expect(status.berth.lastError).toMatch(lastError);
    expect(new Set(double.callsFor(server)).size).toBe(2);
    expect(status.newHost).toBe(server.host.name);
  });

  test("a named target is the only one tried, a bounded number of times, and never cold", async () => {
    const server = aServer();
    double.script(server, (stage) => (stage === "moved" ? "no" : undefined));
    await berth.deschedule(server, { targetHost: "b" });
    const status = await berth.ended(server);
    expect(status.berth.message).toBe(
      "gave up after 3 attempts: the migration to b ended as failed",
    );
    expect(double.callsFor(server)).toEqual(Array(3).fill("live-migration b"));
  });

  test("a call whose answer is lost is not made twice", async () => {
    const server = aServer();
    faults.set(server.id, (call) => {
      if (call.method !== "POST") return undefined;
      double.migrations.route(`/servers/${server.id}/action`, call);
      return { hangUp: true };
    });
    await berth.deschedule(server, { targetHost: "b" });
    expect((await berth.ended(server)).newHost).toBe("b");
    expect(double.callsFor(server)).toHaveLength(1);
  });

  test("an outage is waited out and named, and only a 404 deletes a Descheduling", async () => {
    const server = aServer();
    faults.set(server.id, () => fault(503, "down for now"));
    await berth.deschedule(server);
    await berth.says(server, /will try again: .* 503: down for now/);
    double.state.deleteServer(server);
    faults.delete(server.id);
    await eventually(
      async () => (await berth.call("GET", `${deschedulings}/${server.id}`)).status === 404,
    );
  });

  test("a busy VM is waited for", async () => {
    const server = aServer({ taskState: "image_uploading" });
    await berth.deschedule(server);
    await berth.says(server, /waits for the VM, which /);
    double.state.change(server, { taskState: null });
    expect((await berth.ended(server)).berth).toMatchObject({ phase: "Succeeded", attempts: 1 });
  });

  test("a host that the hypervisor operator empties is left to it", async () => {
    const server = double.state.addServer(double.hosts.operated);
    await berth.patch("operated", { spec: { maintenance: "auto" } });
    await berth.deschedule(server, { targetHost: "b" });
    await berth.says(server, /waits for the hypervisor operator to empty operated/);
    const live = { "os-migrateLive": { host: "c", block_migration: "auto" } };
    double.migrations.route(`/servers/${server.id}/action`, { method: "POST", body: live });
    expect((await berth.ended(server)).berth).toMatchObject({ phase: "Cancelled", attempts: 0 });
    expect(double.callsFor(server)).toEqual(["live-migration c"]);
  });

  test.for([
    [{ refType: "pod" }, "UnsupportedRefType"],
    [{ prevHostType: "node" }, "UnsupportedPrevHostType"],
    [{ ref: "" }, "MissingRef"],
    [{ prevHost: "b" }, "VMNotOnExpectedHost"],
    [{ targetHost: "a" }, "NoValidHost"],
    [{ targetHost: "nowhere" }, "NoValidHost"],
  ])("%j fails as %s", async ([spec, reason]) => {
    const server = aServer();
    await berth.deschedule(server, spec);
    expect(reasonOf(await berth.ended(server))).toBe(reason);
    expect(double.callsFor(server)).toEqual([]);
  });

  test("a VM is moved by one Descheduling at a time", async () => {
    const server = aServer();
    const stop = double.stopBefore(server, "moved");
    await berth.deschedule(server);
    await stop.reached;
    await berth.apply(aDescheduling("again", { ref: server.id }));
    expect(reasonOf(await berth.ended({ id: "again" }))).toBe("AlreadyMoving");
    stop.release();
    expect((await berth.ended(server)).berth.phase).toBe("Succeeded");
  });
});

test("moves take turns, a deleted one never starts, and an overdue one is aborted", async () => {
  const double = await startMigratingDouble("a", "b");
  const [first, second, third] = [1, 2, 3].map(() => double.state.addServer(double.hosts.a));
  const berth = await startMoving(double, { args: ["--max-moves-per-host", "1"] });
  const stop = double.stopBefore(first, "moved");
  await berth.deschedule(first);
  await stop.reached;
  for (const server of [second, third]) {
    await berth.deschedule(server);
    await berth.says(server, /waits for its turn/);
  }
  // The first has started, so it runs out. It fails, and is not tried again.
  for (const { id } of [first, second]) await berth.call("DELETE", `${deschedulings}/${id}`);
  stop.release("rolled back");
  expect((await berth.ended(third)).newHost).toBe("b");
  await berth.holdsNothing();
  expect(double.migrations.accepted.map(({ id }) => id)).toEqual([first.id, third.id]);

  await berth.stop();
  const hasty = await startMoving(double, { args: ["--move-seconds", "1"], data: berth.data });
  double.stopBefore(second, "moved");
  await hasty.deschedule(second);
  expect(reasonOf(await hasty.ended(second))).toBe("DeadlineExceeded");
  expect(double.state.migrations[0].status).toBe("cancelled");
  expect(double.callsFor(second)).toHaveLength(1);
  await hasty.holdsNothing();
});

test("without --allow-moves nothing is written, a dry run works, and the old are deleted", async () => {
  const double = await startMigratingDouble("a", "b");
  const [asked, tried] = [1, 2].map(() => double.state.addServer(double.hosts.a));
  const berth = withMoves(await startFollowing(double));
  await berth.deschedule(asked);
  await berth.deschedule(tried, {}, { "berth/dry-run": "true" });
  await berth.says(asked, /waits for the server to be started with --allow-moves/);
  expect((await berth.ended(tried)).berth.message).toBe("would move from a to b");

  await berth.stop();
  const args = ["--descheduling-seconds", "1"];
  const tidy = await startFollowing(double, { args, data: berth.data });
  await eventually(async () => (await tidy.get(deschedulings)).items.length === 0);
  expect(double.calls.filter((call) => !/^GET|identity/.test(call))).toEqual([]);
});
