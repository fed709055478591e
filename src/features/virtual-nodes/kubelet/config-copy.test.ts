import { expect, test } from "vitest";
import { self } from "../../../../test/support/offloading.ts";
import { configCopyOf, revisedCopy, whyWithheld } from "./config-copy.ts";

const secret = (metadata = {}, rest = {}) => ({
  ...{ apiVersion: "v1", kind: "Secret", type: "Opaque", data: { a: "Yg==" }, ...rest },
  metadata: { name: "login", namespace: "shop", resourceVersion: "1", ...metadata },
});
const copyBy = (holder, source, patch = {}) =>
  configCopyOf("Secret", source, "shop-home", { self: holder, patch });

test.each([
  ["DenyList", {}, false],
  ["DenyList", { "liqo.io/skip-reflection": "" }, true],
  ["DenyList", { "liqo.io/skip-reflection": "false" }, false],
  ["AllowList", {}, true],
  ["AllowList", { "liqo.io/allow-reflection": "true" }, false],
  ["AllowList", { "liqo.io/allow-reflection": "true", "liqo.io/skip-reflection": "true" }, true],
])("under a %s, %j is withheld: %s", (type, annotations, want) => {
  expect(whyWithheld(secret({ annotations }), type) !== undefined).toBe(want);
});

test("an account's token becomes a plain Secret, and nothing of the original's standing goes along", () => {
  const annotations = {
    "kubernetes.io/service-account.name": "shop",
    "kubectl.kubernetes.io/last-applied-configuration": "old data",
  };
  const metadata = {
    annotations,
    finalizers: ["keep"],
    labels: { "held-by.berth/forged": "true" },
  };
  const type = "kubernetes.io/service-account-token";
  const copy = copyBy(self, secret(metadata, { type, immutable: true }));
  expect(copy).toMatchObject({ type: "Opaque", data: { a: "Yg==" } });
  expect(JSON.stringify(copy)).not.toMatch(/service-account|old data|keep|forged|immutable/);
});

test("two holders that withhold different keys come to rest, and both follow a change", () => {
  const other = { ...self, nodename: "spare" };
  const source = secret({ labels: { cost: "7" } });
  const theirs = copyBy(other, source, { labelsNotReflected: ["cost"] });
  const shared = revisedCopy(copyBy(self, source), theirs, other);
  expect(shared.metadata.labels).toMatchObject({
    "held-by.berth/burst": "true",
    "held-by.berth/spare": "true",
  });
  expect(revisedCopy(shared, copyBy(self, source), self)).toBeUndefined();
  expect(revisedCopy(shared, theirs, other)).toBeUndefined();
  const changed = secret({ resourceVersion: "2" }, { data: { b: "Yw==" } });
  expect(revisedCopy(shared, copyBy(self, changed), self).data).toEqual(changed.data);
  expect(revisedCopy({ ...shared, data: {} }, theirs, other).data).toEqual(source.data);
});
