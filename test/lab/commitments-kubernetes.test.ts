import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { commitmentContract } from "../contract/commitments.ts";
import { cleanUp, temporaryFolder } from "../support/berth.ts";
import { startPostgres } from "./support/postgres.ts";
import { replicated, startSite } from "./support/site.ts";

afterAll(cleanUp);

let release;

// Each server after the first is another replica, which takes over from one that was killed.
commitmentContract(async (double) => {
  const [site, postgres] = [await startSite(), await startPostgres()];
  const clouds = readFileSync(double.configure(temporaryFolder()).OS_CLIENT_CONFIG_FILE, "utf8");
  const values = {
    leaseSeconds: 4,
    controllers: { reservations: true },
    config: { cloud: "double", cloudPollSeconds: 0.1, limes: true, limesSeconds: 0.1 },
    extraVolumes: [{ name: "clouds", secret: { secretName: "clouds" } }],
    extraVolumeMounts: [{ name: "clouds", mountPath: "/etc/openstack" }],
    extraEnv: [{ name: "OS_CLIENT_CONFIG_FILE", value: "/etc/openstack/clouds.yaml" }],
  };
  const secrets = { clouds: { "clouds.yaml": clouds } };
  release = await site.install(...replicated(await postgres.createDatabase(), values, secrets));
  return async () => {
    const pod = await release.startPod();
    await pod.lineMatching(/owns the ledger/);
    return pod;
  };
});

test("the chart allows all that it took", () => {
  const calls = release.calls().filter(({ resource }) => resource.startsWith("reservations"));
  expect(calls.filter((it) => it.isDenied)).toEqual([]);
  expect(calls.map(({ verb }) => verb)).toEqual(
    expect.arrayContaining(["create", "patch", "delete"]),
  );
});
