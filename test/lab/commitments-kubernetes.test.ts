import { readFileSync } from "node:fs";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { commitmentContract } from "../contract/commitments.ts";
import { cleanUp, eventually, temporaryFolder } from "../support/berth.ts";
import { publicData } from "../support/public-data.ts";
import { startPostgres } from "./support/postgres.ts";
import { replicated, startSite } from "./support/site.ts";

afterAll(cleanUp);

let [site, release, pod] = [];

// Each server after the first is another replica, which takes over from one that was killed.
const { limes } = commitmentContract(async (double) => {
  site = await startSite();
  const postgres = await startPostgres();
  const clouds = readFileSync(double.configure(temporaryFolder()).OS_CLIENT_CONFIG_FILE, "utf8");
  const values = {
    controllers: { reservations: true },
    config: { cloud: "double", cloudPollSeconds: 0.1, limes: true, limesSeconds: 0.1 },
    extraVolumes: [{ name: "clouds", secret: { secretName: "clouds" } }],
    extraVolumeMounts: [{ name: "clouds", mountPath: "/etc/openstack" }],
    extraEnv: [{ name: "OS_CLIENT_CONFIG_FILE", value: "/etc/openstack/clouds.yaml" }],
  };
  const secrets = { clouds: { "clouds.yaml": clouds } };
  release = await site.install(...replicated(await postgres.createDatabase(), values, secrets));
  return async () => {
    pod = await release.startPod();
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

test("with Cortex's own CRD it names the field that is dropped", async () => {
  const file = publicData("cortex/crds/cortex.cloud_reservations.yaml");
  const path = "/apis/apiextensions.k8s.io/v1/customresourcedefinitions/reservations.cortex.cloud";
  const { spec } = parse(readFileSync(file, "utf8"));
  const ours = await site.client.json({ path });
  const body = { ...ours, spec: { ...ours.spec, versions: spec.versions } };
  await site.client.json({ method: "PUT", path, body });
  await eventually(async () => !(await site.list("Reservation"))[0].spec.berth);
  limes.commit("healthy", "cores", 1);
  await eventually(async () => {
    const { data } = await pod.get("/v1/status");
    expect(data.find(({ kind }) => kind === "Limes").problem).toMatch(/CRD drops spec\.berth/);
    return true;
  });
});
