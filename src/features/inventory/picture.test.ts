import { expect, test } from "vitest";
import { CloudPicture } from "./picture.ts";

const nodes = [{ id: "uuid", hypervisor_type: "QEMU", service: { host: "node-1" } }];

test.each([
  ["a heartbeat", { updated_at: "2030-01-01T00:00:10" }, []],
  ["a service that is disabled", { status: "disabled" }, ["node-1"]],
])("%s has these hosts written again", (_, change, hosts) => {
  const service = { host: "node-1", status: "enabled", updated_at: "2030-01-01T00:00:00" };
  const picture = new CloudPicture();
  picture.putHosts(nodes, [service], []);
  picture.takeChanged();
  picture.putHosts(nodes, [{ ...service, ...change }], []);
  expect([...picture.takeChanged()]).toEqual(hosts);
});
