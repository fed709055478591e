import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually, temporaryFolder } from "../support/berth.ts";
import { aDescheduling, startMigratingDouble } from "../support/moves.ts";
import { smallFlavor } from "../support/openstack-state.ts";
import { startPostgres } from "./support/postgres.ts";
import { replicated, startSite } from "./support/site.ts";

let site;
let postgres;
beforeAll(async () => {
  [site, postgres] = [await startSite(), await startPostgres()];
}, 900_000);
afterAll(cleanUp);

test("a new leader finishes the moves of one that was killed", { timeout: 180_000 }, async () => {
  const double = await startMigratingDouble("a", "b");
  const flavor = { ...smallFlavor, ram: 32_768 };
  const servers = [1, 2, 3, 4].map(() => double.state.addServer(double.hosts.a, { flavor }));
  const stops = servers.map((server) => double.stopBefore(server, "moved"));
  const clouds = readFileSync(double.configure(temporaryFolder()).OS_CLIENT_CONFIG_FILE, "utf8");
  const values = {
    leaseSeconds: 4,
    controllers: { moves: true, descheduler: true },
    config: { cloud: "double", cloudPollSeconds: 0.1, allowMoves: true, maxMoves: 1 },
    extraVolumes: [{ name: "clouds", secret: { secretName: "clouds" } }],
    extraVolumeMounts: [{ name: "clouds", mountPath: "/etc/openstack" }],
    extraEnv: [{ name: "OS_CLIENT_CONFIG_FILE", value: "/etc/openstack/clouds.yaml" }],
  };
  const secrets = { clouds: { "clouds.yaml": clouds } };
  const release = await site.install(
    ...replicated(await postgres.createDatabase(), values, secrets),
  );
  const leader = await release.startPod();
  const follower = await release.startPod();

  await site.create(aDescheduling("asked", { ref: servers[0].id, targetHost: "b" }));
  await stops[0].reached;
  const { body } = await follower.call("POST", "/v1/rebalance", { apply: true });
  expect(body.moves).toHaveLength(1);
  await leader.stop("SIGKILL");
  for (const stop of stops) stop.release();

  const phases = async () => (await site.list("Descheduling")).map((it) => it.status?.berth.phase);
  await eventually(async () => `${await phases()}` === "Succeeded,Succeeded", 60_000);
  const moved = double.migrations.accepted.map(({ id }) => id);
  expect(moved).toEqual([servers[0].id, body.moves[0].workload]);
  await site.reset("Descheduling", "Hypervisor");
});
