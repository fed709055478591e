import { expect, test } from "vitest";
import { podKind } from "../../resources/pod.ts";
import { apiSupportAnnotation, obstacleToOffloading } from "./offloadable.ts";

const token = (name: string) => ({ name, projected: { sources: [{ serviceAccountToken: {} }] } });
const automatic = token("kube-api-access-x7k2p");
const claimed = { name: "data", persistentVolumeClaim: { claimName: "db" } };
const waived = { [apiSupportAnnotation]: "disabled" };

test.each([
  { name: "a plain pod", spec: {} },
  { name: "the default token", spec: { serviceAccountName: "default", volumes: [automatic] } },
  { name: "an account whose token is not mounted", spec: { serviceAccountName: "shop" } },
  { name: "a scratch volume", spec: { volumes: [{ name: "tmp", emptyDir: {} }] } },
  { name: "a waived token", spec: { volumes: [token("vault")] }, annotations: waived },
  { name: "a claim", spec: { volumes: [claimed] }, code: "needs-storage", says: '"data"' },
  {
    name: "a claim, whatever is waived",
    spec: { volumes: [claimed] },
    annotations: waived,
    code: "needs-storage",
  },
  {
    name: "an ephemeral claim",
    spec: { volumes: [{ name: "scratch", ephemeral: {} }] },
    code: "needs-storage",
  },
  {
    name: "a named account's token",
    spec: { serviceAccountName: "operator", volumes: [automatic] },
    code: "needs-api",
    says: '"operator"',
  },
  {
    name: "a token that was asked for",
    spec: { volumes: [automatic, token("vault")] },
    code: "needs-api",
    says: '"vault"',
  },
  { name: "a device", spec: { resourceClaims: [{ name: "gpu" }] }, code: "needs-device-claim" },
])("offloading: $name", ({ spec, annotations, code, says = "" }) => {
  const pod = podKind.schema.parse({
    ...{ apiVersion: "v1", kind: "Pod", metadata: { name: "web", annotations } },
    spec: { containers: [], ...spec },
  });
  const want = code && { code, message: expect.stringContaining(says) };
  expect(obstacleToOffloading(pod)).toEqual(want);
});
