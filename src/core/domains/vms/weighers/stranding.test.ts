import { expect, test } from "vitest";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aHypervisor } from "../../../../../test/support/resources.ts";

const size = (cpu: number, gib: number) => ({ cpu, memory: `${gib}Gi` });

/** A host of 64 CPUs and 256Gi with this much left. */
const leaving = (name: string, cpu: number, gib: number) =>
  aHypervisor(name, { ...size(64, 256), status: { allocation: size(64 - cpu, 256 - gib) } });

/** Full, with four VMs of 16 CPUs and 64Gi. */
const busy = (vm = size(16, 64), fields = {}) =>
  aHypervisor("busy", {
    ...size(64, 256),
    status: {
      allocation: size(64, 256),
      instances: [1, 2, 3, 4].map((at) => ({ id: `large-${at}`, resources: vm, ...fields })),
    },
  });

const small = { resources: size(2, 8), dryRun: true };

test("with nothing known, it takes the tightest fit", () => {
  const cloud = aCloud([leaving("exact", 16, 64), leaving("odd", 20, 80)]);
  expect(cloud.place(small).hosts).toEqual(["exact", "odd"]);
});

test("it keeps the last places of a size that runs, and says which", () => {
  const cloud = aCloud([busy(), leaving("exact", 16, 64), leaving("odd", 20, 80)]);
  const { hosts, explanation } = cloud.place(small);
  expect(hosts).toEqual(["odd", "exact"]);
  expect(explanation.best.map(({ shares }) => shares.at(-1).readings)).toEqual([
    [],
    [{ metric: "places lost, of 2 for 16 cpu, 64Gi memory", value: 1, ageSeconds: 0 }],
  ]);
});

test.each([
  { name: "a refused request teaches it", dryRun: false, first: "odd" },
  { name: "a dry run does not", dryRun: true, first: "exact" },
])("$name", ({ dryRun, first }) => {
  const cloud = aCloud([leaving("exact", 16, 64), leaving("odd", 20, 80)]);
  const refused = cloud.place({ resources: size(16, 64), zone: "nowhere", dryRun });
  expect(refused.outcome).toBe("refused");
  expect(cloud.place(small).hosts[0]).toBe(first);
});

test("it counts places cell by cell", () => {
  const withCells = (name: string, ...freeCpus: number[]) => {
    const cells = freeCpus.map((cpu, cellID) => ({
      cellID,
      capacity: size(32, 128),
      allocation: size(32 - cpu, 128 - 4 * cpu),
    }));
    const allocation = size(64 - 24, 256 - 96);
    return aHypervisor(name, { ...size(64, 256), status: { allocation, cells } });
  };
  // The totals are alike, but only one of them has a cell for 16 CPUs.
  const cloud = aCloud([withCells("a-whole", 16, 8), withCells("b-split", 12, 12)]);
  const oneCell = { ...small, cells: 1 };
  expect(cloud.place(oneCell).hosts[0]).toBe("a-whole");
  cloud.place({ resources: size(16, 64), cells: 1, zone: "nowhere" });
  expect(cloud.place(oneCell).hosts[0]).toBe("b-split");
});

test("of two like hosts, it takes the one whose VM has run for longer", () => {
  const running = (name: string) =>
    aHypervisor(name, {
      status: { allocation: size(2, 8), instances: [{ id: `on-${name}`, resources: size(2, 8) }] },
    });
  const cloud = aCloud([running("b-old"), aHypervisor("a-young")]);
  cloud.place({ resources: size(2, 8), zone: "nowhere" });
  cloud.ledger.view().scarcity();
  cloud.place({ resources: size(2, 8), zone: "nowhere" });
  cloud.apply(running("a-young"));
  expect(cloud.place(small).hosts).toEqual(["b-old", "a-young"]);
});

const gpuHost = (fields: object) =>
  aHypervisor("a-gpu", { ...size(64, 256), status: { allocation: size(60, 240), ...fields } });

test.each([
  { name: "a resource", fields: { capacity: { ...size(64, 256), "example.com/gpu": 2 } } },
  { name: "a class of Placement", fields: { capacity: { ...size(64, 256), VGPU: 8 } } },
  { name: "a custom trait", fields: { traits: ["CUSTOM_GPU_A100"] } },
])("pack keeps a plain VM off a host with GPUs as $name, while another fits", ({ fields }) => {
  const cloud = aCloud([gpuHost(fields), leaving("plain", 64, 256)]);
  expect(cloud.place(small).hosts).toEqual(["plain", "a-gpu"]);
  cloud.apply(leaving("plain", 0, 0));
  expect(cloud.place(small).hosts).toEqual(["a-gpu"]);
});

test("a host that could emulate a GPU is not spared, nor one whose GPUs the VM wants", () => {
  const plain = leaving("plain", 64, 256);
  const emulating = aCloud([gpuHost({ traits: ["COMPUTE_GRAPHICS_MODEL_VIRTIO_GPU"] }), plain]);
  expect(emulating.place(small).hosts[0]).toBe("a-gpu");
  const real = aCloud([gpuHost({ traits: ["CUSTOM_GPU_A100"] }), plain]);
  const { steps } = real.place({ ...small, requiredTraits: ["CUSTOM_GPU_A100"] }).explanation;
  expect(steps.map(({ step }) => step)).not.toContain("spare_gpu_hosts");
});
