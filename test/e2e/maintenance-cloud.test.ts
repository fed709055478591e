import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { cleanUp, eventually } from "../support/berth.ts";
import { startFollowing } from "../support/inventory.ts";
import { aMaintenance, aMaintenanceConfig, withMaintenance } from "../support/maintenance.ts";
import { deschedulings, startMigratingDouble, startMoving } from "../support/moves.ts";
import { fault } from "../support/openstack-routes.ts";

afterAll(cleanUp);

describe.concurrent("with --allow-moves", () => {
  const names = ["plain", "broken", "cancelled", "failing", "operated", "refusing", "Odd_Name"];
  let double;
  let berth;
  let servers;
  let refusesServices = true;
  beforeAll(async () => {
    double = await startMigratingDouble(...names, "spare-1", "spare-2");
    const { state, hosts } = double;
    servers = Object.fromEntries(
      names.map((it) => [it, [0, 1].map(() => state.addServer(hosts[it]))]),
    );
    // Closed hosts are no targets, so that the tests keep out of each other's way.
    for (const name of names) hosts[name].provider.traits.push("COMPUTE_STATUS_DISABLED");
    Object.assign(hosts.broken, { status: "disabled", disabled_reason: "bad DIMM" });
    double.intercept = ({ method, url }) =>
      method === "PUT" && refusesServices && url.pathname.endsWith("-refusing")
        ? fault(403, "Policy does not allow it.")
        : undefined;
    const args = ["--max-moves", "50", "--max-moves-per-host", "1", "--move-attempts", "1"];
    berth = withMaintenance(await startMoving(double, { args }));
    await berth.apply(aMaintenanceConfig({ maxParallelOperations: 0 }));
  });
  const calls = (host) => servers[host].flatMap((it) => double.callsFor(it));
  /** Resolves once one of the host's servers is on its way, and stopped there. */
  async function stopOneOf(host, begin) {
    const stops = servers[host].map((it) => double.stopBefore(it, "moved"));
    await begin();
    await Promise.race(stops.map(({ reached }) => reached));
    return () => stops.map((it) => it.release());
  }

  test("the service is disabled before the first VM moves, and enabled at the end", async () => {
    const host = double.hosts.plain;
    const request = aMaintenance("plain", { berth: { reason: "kernel" } });
    const release = await stopOneOf("plain", () => berth.apply(request));
    expect(host).toMatchObject({
      status: "disabled",
      disabled_reason: "Berth: maintenance default/plain (kernel)",
    });
    release();
    const { status } = await berth.reaches("plain", "Ready");
    expect(status.berth.moves).toEqual(
      servers.plain.map((it) => ({
        workload: it.id,
        subject: "workload",
        to: it.host.name,
        state: "done",
      })),
    );
    expect(calls("plain")).toHaveLength(2);
    await berth.end("plain");
    expect(host.status).toBe("enabled");
  });

  test("a service that somebody else had disabled stays so", async () => {
    await berth.apply(aMaintenance("broken"));
    await berth.reaches("broken", "Ready");
    await berth.end("broken");
    expect(double.hosts.broken).toMatchObject({ status: "disabled", disabled_reason: "bad DIMM" });
  });

  test("a cancel starts nothing more", async () => {
    const release = await stopOneOf("cancelled", () => berth.apply(aMaintenance("cancelled")));
    await berth.end("cancelled");
    release();
    await eventually(async () => {
      const { items } = await berth.get(deschedulings);
      const own = items.filter(({ spec }) => spec.prevHost === "cancelled");
      return expect(own.map((it) => it.status.berth.phase).sort()).toEqual([
        "Cancelled",
        "Succeeded",
      ]);
    });
    expect(calls("cancelled")).toHaveLength(1);
  });

  test("a failed move is named, the others go on, and it is tried again on request", async () => {
    const [server, other] = servers.failing;
    double.script(server, (stage) => (stage === "moved" ? "failed" : undefined));
    await berth.apply(aMaintenance("failing"));
    const { status } = await berth.reaches("failing", "Draining", /^1 VM .* delete the Desched/);
    expect(status.berth.blockers).toMatchObject([{ workload: server.id, code: "move-failed" }]);
    expect([other.host.name, calls("failing").length]).toEqual([expect.stringMatching(/spare/), 2]);
    double.script(server, () => undefined);
    await berth.call(
      "DELETE",
      `${deschedulings}/${status.berth.blockers[0].message.split(" ").at(-1)}`,
    );
    await berth.reaches("failing", "Ready");
  });

  test("a host that the hypervisor operator empties is left to it", async () => {
    await berth.patch("operated", { spec: { maintenance: "auto" } });
    await berth.apply(aMaintenance("operated"));
    await berth.reaches("operated", "Draining", /left to the hypervisor operator/);
    for (const server of servers.operated) double.state.deleteServer(server);
    await berth.reaches("operated", "Ready");
    expect([calls("operated"), double.hosts.operated.status]).toEqual([[], "enabled"]);
  });

  test("nothing moves while the service cannot be disabled", async () => {
    await berth.apply(aMaintenance("refusing"));
    await berth.reaches("refusing", "Cordon", /Policy does not allow it/);
    expect(calls("refusing")).toEqual([]);
    refusesServices = false;
    await berth.reaches("refusing", "Ready");
  });

  test("a host can go by Nova's name for it", async () => {
    await berth.apply(aMaintenance("Odd_Name", {}, { name: "odd" }));
    await berth.reaches("odd", "Ready");
  });
});

test.concurrent("without --allow-moves nothing is written to OpenStack", async () => {
  const double = await startMigratingDouble("a", "b");
  const server = double.state.addServer(double.hosts.a);
  const berth = withMaintenance(await startFollowing(double));
  await berth.apply(aMaintenance("a"));
  await berth.reaches("a", "Draining", /move the VMs yourself.*--allow-moves/);
  double.state.deleteServer(server);
  await berth.reaches("a", "Ready");
  // As if an earlier run, which had the flag, had disabled it.
  Object.assign(double.hosts.a, { status: "disabled", disabled_reason: "Berth: kernel" });
  const ended = berth.end("a");
  await berth.reaches("a", "Ready", /enable the compute service of a yourself/);
  Object.assign(double.hosts.a, { status: "enabled", disabled_reason: null });
  await ended;
  expect(double.calls.filter((it) => !/^GET|identity/.test(it))).toEqual([]);
});
