import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually, temporaryFolder } from "../support/berth.ts";
import { startDouble } from "../support/inventory.ts";
import { aNovaRequest } from "../support/nova.ts";
import { startSite } from "./support/site.ts";

let site;
beforeAll(async () => {
  site = await startSite();
}, 900_000);
afterAll(cleanUp);

test("the chart's Berth keeps Hypervisors in a real cluster, and writes only on change", async () => {
  const double = await startDouble();
  const { state } = double;
  const [odd, gone] = ["Rack_1/Node", "gone"].map((name) => state.addHost(name));
  state.addAggregate("zone", [odd.name], { availability_zone: "Hall 1" });
  state.addServer(odd);
  const clouds = readFileSync(double.configure(temporaryFolder()).OS_CLIENT_CONFIG_FILE, "utf8");
  const release = await site.install(
    {
      config: { cloud: "double", cloudPollSeconds: 0.1 },
      extraVolumes: [{ name: "clouds", secret: { secretName: "clouds" } }],
      extraVolumeMounts: [{ name: "clouds", mountPath: "/etc/openstack" }],
      extraEnv: [{ name: "OS_CLIENT_CONFIG_FILE", value: "/etc/openstack/clouds.yaml" }],
    },
    { secrets: { clouds: { "clouds.yaml": clouds } } },
  );
  const pod = await release.startPod();
  const inZone = aNovaRequest([odd.name, "gone"], { spec: { availability_zone: "Hall 1" } });
  expect(await pod.nova(inZone, "?dryRun=true")).toEqual([odd.name]);

  state.hosts.delete("gone");
  state.providers.delete(gone.provider.uuid);
  await eventually(async () => !(await site.get("Hypervisor", "gone")));
  const seen = double.calls.length;
  await eventually(() => double.calls.length > seen + 50);
  const writes = release.calls().filter(({ resource }) => resource === "hypervisors/status");
  expect(writes.map(({ code }) => code)).toEqual([200, 200]);
  await site.reset("Hypervisor");
});
