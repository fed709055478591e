import { afterAll, beforeAll, expect, test } from "vitest";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { anOffloading, aVirtualNode, someVkOptions } from "../support/virtual-nodes.ts";

let server;
beforeAll(async () => {
  server = await startBerth();
});
afterAll(cleanUp);

const path = "/apis/offloading.liqo.io/v1beta1/namespaces/tenant/virtualnodes";

test("apply converts the old version, and the status says that it takes a cluster", async () => {
  const { clusterID, ...spec } = aVirtualNode().spec;
  const old = {
    ...aVirtualNode("old"),
    apiVersion: "virtualkubelet.liqo.io/v1alpha1",
    spec: { ...spec, clusterIdentity: { clusterID, clusterName: "Far East" } },
  };
  const applied = await server.cli(["apply", "-f", "-"], { input: JSON.stringify(old) });
  expect(applied).toMatchObject({ code: 0, stderr: "" });
  expect((await server.get(`${path}/old`)).spec).toEqual(aVirtualNode().spec);
  await eventually(async () => (await server.get(`${path}/old`)).status);
  expect((await server.cli(["get", "vn"])).stdout).toMatch(
    /old +east +None +None .* need a cluster/,
  );
  expect((await server.cli(["delete", "vn", "old", "-n", "tenant"])).code).toBe(0);
  expect((await server.get(path)).items).toEqual([]);
});

test("options have to exist, and neither the cluster nor the remote namespace can change", async () => {
  const tuned = aVirtualNode("tuned", { vkOptionsTemplateRef: { name: "big" } });
  await expect(server.apply(tuned)).rejects.toThrow(/there is no VkOptionsTemplate .*tenant\/big/);
  await server.apply(tuned, someVkOptions("big"), anOffloading("a"));
  const moved = aVirtualNode("tuned", { clusterID: "west" });
  await expect(server.apply(moved)).rejects.toThrow(/clusterID.*cannot change/);
  const remapped = anOffloading("a", { namespaceMappingStrategy: "EnforceSameName" });
  await expect(server.apply(remapped)).rejects.toThrow(/the remote namespace cannot change/);
  await server.apply(anOffloading("a", { namespaceMappingStrategy: "DefaultName" }));
});

test("the examples are valid", async () => {
  const applied = await server.cli(["apply", "-f", "examples/virtual-nodes"]);
  expect(applied).toMatchObject({ code: 0, stderr: "" });
});
