import { readFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { beforeAll, expect, test } from "vitest";
import { runs } from "../property/runs.ts";
import { publicData } from "../support/public-data.ts";
import { aShareCall, aStorageSite, aVolumeCall } from "../support/storage.ts";
import { python, pythonEnv, scripts } from "./support/openstack-setup.ts";
import { outputOf } from "./support/programs.ts";
import { installStorageServices } from "./support/storage-packages.ts";

beforeAll(installStorageServices, 900_000);

const limitGiB = 2 ** 20;
const gib = fc.oneof(
  fc.nat(1000),
  fc.nat(100_000).map((it) => it / 100),
);
const mostly = (usual, ...odd) =>
  fc.oneof({ weight: 9, arbitrary: usual }, fc.constantFrom(...odd));
const percent = fc.constantFrom(0, 0, 5, 7, 20, 33);
const ratios = [1, 1.15, 2, 20, 0.5];

const services = {
  cinder: {
    call: aVolumeCall,
    capabilities: fc.record(
      {
        total_capacity_gb: mostly(gib, "unknown", "infinite", 0),
        free_capacity_gb: mostly(gib, "unknown", "infinite"),
        provisioned_capacity_gb: gib,
        allocated_capacity_gb: gib,
        reserved_percentage: percent,
        thin_provisioning_support: fc.boolean(),
        max_over_subscription_ratio: fc.constantFrom(...ratios, "1.5", "auto", 0),
      },
      { requiredKeys: ["total_capacity_gb", "free_capacity_gb"] },
    ),
    specs: [{}, { "provisioning:type": "thick" }, { "provisioning:type": "thin" }],
  },
  manila: {
    call: aShareCall,
    capabilities: fc.record({
      total_capacity_gb: mostly(gib, "unknown", 0),
      free_capacity_gb: mostly(gib, "unknown"),
      provisioned_capacity_gb: gib,
      reserved_percentage: percent,
      reserved_snapshot_percentage: percent,
      reserved_share_extend_percentage: percent,
      thin_provisioning: fc.constantFrom(true, false, [true, false], [false]),
      max_over_subscription_ratio: fc.constantFrom(...ratios),
    }),
    specs: [
      {},
      ...["True", "False", "<is> True", "<is> False"].map((it) => ({ thin_provisioning: it })),
      { "capabilities:thin_provisioning": "false" },
    ],
  },
};

/** A driver that reports more free than total space divides by anything in Cinder's `auto`. */
const isSane = ({ total_capacity_gb: total, free_capacity_gb: free }) =>
  !(total > 0 && free > total);

test.each(["cinder", "manila"])(
  "Berth finds the very room that %s's CapacityFilter does",
  async (name) => {
    const { call, capabilities, specs } = services[name];
    const cases = fc.sample(
      fc.record({
        capabilities: capabilities.filter(isSane),
        specs: fc.constantFrom(...specs),
        snapshot: fc.constantFrom(null, "snapshot"),
      }),
      runs(1000),
    );
    const args = [join(scripts, "capacity_filters.py"), name];
    const sizes = JSON.parse(
      await outputOf(python, args, { input: JSON.stringify(cases), env: pythonEnv }),
    );
    expect(sizes.filter((size) => size > 0 && size < limitGiB).length).toBeGreaterThan(300);

    const site = aStorageSite(name);
    const disagreements = cases.filter(({ capabilities, specs, snapshot }, at) => {
      site.list({ name: "a", capabilities });
      const wish = { specs, sandboxed: true, ...(name === "manila" && { snapshot }) };
      const fits = (size) => site.ask(call(["a"], { ...wish, size })).hosts.length > 0;
      const most = sizes[at];
      return (most > 0 && !fits(most)) || (most < limitGiB && fits(most + 1));
    });
    expect(disagreements).toEqual([]);
  },
);

test.each([
  ["cinder", 150, ["pool2"]],
  ["manila", 150, ["openstack3@generic1#GENERIC1"]],
])("of the pools in %s's API reference, %d GiB fit on %j", (name, size, want) => {
  const file = publicData(`storage/${name}-pools-list-detailed-response.json`);
  const { pools } = JSON.parse(readFileSync(file, "utf8"));
  const body = services[name].call(
    pools.map((it) => it.name),
    { size },
  );
  expect(aStorageSite(name, pools).ask(body).hosts).toEqual(want);
});
