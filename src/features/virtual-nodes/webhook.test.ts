import { expect, test } from "vitest";
import { aPod } from "../../../test/support/pods.ts";
import { anOffloading, aVirtualNode } from "../../../test/support/virtual-nodes.ts";
import { mutationRoute } from "./webhook.ts";

async function patchOf(object, stored?) {
  const request = { uid: "1", kind: { kind: object.kind }, namespace: "batch", object };
  const { json } = await mutationRoute({ get: async () => stored }).handle({ body: { request } });
  expect(json.response.allowed).toBe(true);
  return JSON.parse(atob(json.response.patch ?? btoa("[]"))).map(({ path }) => path);
}

test("a pod of a controller, as Kubernetes before 1.34 sends it, gets its toleration", async () => {
  const pod = { ...aPod("p"), metadata: { generateName: "web-", creationTimestamp: null } };
  expect(await patchOf(pod, anOffloading("batch"))).toEqual([
    "/spec/tolerations",
    "/spec/tolerations/-",
  ]);
  expect(await patchOf(pod)).toEqual([]);
});

test("a VirtualNode gets just the defaults that it lacks, and none once it is deleted", async () => {
  expect(await patchOf(aVirtualNode("east", { createNode: false }))).toEqual([
    "/metadata/labels",
    "/spec/disableNetworkCheck",
    "/metadata/labels/liqo.io~1remote-cluster-id",
  ]);
  const deleted = aVirtualNode("east", {}, { deletionTimestamp: "2030-01-01T00:00:00Z" });
  expect(await patchOf(deleted)).toEqual([]);
});
