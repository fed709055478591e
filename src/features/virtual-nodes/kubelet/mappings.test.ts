import { expect, test } from "vitest";
import { mappingOf } from "./mapping.ts";
import { Mappings } from "./mappings.ts";

const node = { name: "burst", labels: new Map([["region", "east"]]) };
const host = { node, homeClusterId: "home", isLeaving: false };
const offloading = (spec) => ({
  ...{ apiVersion: "offloading.liqo.io/v1beta1", kind: "NamespaceOffloading", spec },
  metadata: { name: "offloading", namespace: "shop" },
});
const inRegion = (region) => ({
  clusterSelector: {
    nodeSelectorTerms: [
      { matchExpressions: [{ key: "region", operator: "In", values: [region] }] },
    ],
  },
});
const selected = { namespaceMappingStrategy: "SelectedName" };

test.each([
  [undefined, "open", "shop-home"],
  [{ namespaceMappingStrategy: "EnforceSameName" }, "open", "shop"],
  [{ ...selected, remoteNamespaceName: "guest" }, "open", "guest"],
  [selected, "none", undefined],
  [{ podOffloadingStrategy: "Remote" }, "open", "shop-home"],
  [{ podOffloadingStrategy: "Local" }, "closed", "shop-home"],
  [inRegion("east"), "open", "shop-home"],
  [inRegion("west"), "closed", "shop-home"],
])("%j gives a mapping that is %s", (spec, kind, namespace) => {
  const mapping = mappingOf(offloading(spec), host);
  expect([mapping.kind, mapping.namespace]).toEqual([kind, namespace]);
});

const mappingsOver = (get, more = {}) =>
  new Mappings({ local: { get }, host: () => host, isBusy: () => false, onChange() {}, ...more });

test("only the API server's own word unmaps a namespace", async () => {
  const needs = (get) => mappingsOver(get).needs("shop", "shop-home");
  expect(await needs(async () => undefined)).toBe(false);
  expect(await needs(async () => offloading({}))).toBe(true);
  await expect(needs(() => Promise.reject(new Error("timeout")))).rejects.toThrow("timeout");
  const unreadable = offloading({ namespaceMappingStrategy: "OfTomorrow" });
  await expect(needs(async () => unreadable)).rejects.toThrow("namespaceMappingStrategy");
});

test.each([true, false])(
  "a node that leaves needs a namespace while it is busy: %s",
  async (busy) => {
    const leaving = { host: () => ({ ...host, isLeaving: true }), isBusy: () => busy };
    const mappings = mappingsOver(async () => offloading({}), leaving);
    expect(await mappings.needs("shop", "shop-home")).toBe(busy);
  },
);
