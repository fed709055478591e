import { expect, test } from "vitest";
import { isPlatformMade } from "./platform-objects.ts";

const pull = "kubernetes.io/dockercfg";
const ofAccount = (key: string) => ({ annotations: { [key]: "default" } });

test.each([
  ["ConfigMap", { name: "kube-root-ca.crt" }, undefined, true],
  ["ConfigMap", { name: "openshift-service-ca.crt" }, undefined, true],
  ["ConfigMap", { labels: { "istio.io/config": "true" } }, undefined, true],
  ["Secret", {}, "kubernetes.io/service-account-token", true],
  ["Secret", ofAccount("openshift.io/internal-registry-auth-token.service-account"), pull, true],
  ["Secret", ofAccount("kubernetes.io/service-account.name"), pull, true],
  ["ConfigMap", { name: "settings" }, undefined, false],
  ["Secret", {}, pull, false],
  ["Secret", ofAccount("kubernetes.io/service-account.name"), "Opaque", false],
  ["Secret", { name: "kube-root-ca.crt" }, "Opaque", false],
  ["PersistentVolumeClaim", { labels: { "istio.io/config": "true" } }, undefined, false],
])("a %s with %j of the type %s is the platform's: %s", (kind, metadata, type, expected) => {
  const object = { apiVersion: "v1", kind, metadata: { name: "any", ...metadata }, type };
  expect(isPlatformMade(kind, object)).toBe(expected);
});
