import { GiB, MiB } from "../../core/quantity.ts";
import { seeded } from "../../core/random.ts";
import { type HostModel, SimulatedHost } from "./simulated-host.ts";

const traits = ["HW_CPU_X86_AVX2", "COMPUTE_NET_VIRTIO_PACKED"];
const ordinary = { cellCount: 2, cpuRatio: 4, traits };

const models: readonly (HostModel & Readonly<{ perZone: number }>)[] = [
  { ...ordinary, name: "small", perZone: 30, cell: { cpu: 16, memory: 128 * GiB } },
  { ...ordinary, name: "large", perZone: 50, cell: { cpu: 48, memory: 384 * GiB } },
  {
    name: "hana",
    perZone: 12,
    cellCount: 4,
    cpuRatio: 1,
    cell: { cpu: 56, memory: 768 * GiB, "hugepages-1Gi": 512 * GiB },
    traits: [...traits, "CUSTOM_HANA_EXCLUSIVE_HOST"],
    allowedProjects: ["erp"],
  },
  {
    name: "gpu",
    perZone: 8,
    cellCount: 2,
    cpuRatio: 2,
    cell: { cpu: 32, memory: 256 * GiB, "example.com/gpu": 2 },
    traits: [...traits, "COMPUTE_ACCELERATORS"],
    allowedProjects: ["research"],
  },
];

const flavors = [
  [2, 4],
  [2, 8],
  [4, 16],
  [8, 16],
  [8, 64],
  [16, 64],
].map(([cpu = 0, gib = 0]) => ({ cpu, memory: gib * GiB }));

/** The sizes that run there, and a few that are hard to place. */
export const demoFlavors = [
  ...flavors.map((size) => ({ ...size, specs: {} })),
  { cpu: 24, memory: 192 * GiB, specs: { "hw:numa_nodes": "1" } },
  { cpu: 48, memory: 384 * GiB, specs: { "hw:numa_nodes": "2" } },
].map(({ cpu, memory, specs }) => ({
  original_name: `c${cpu}.m${memory / GiB}`,
  ...{ vcpus: cpu, ram: memory / MiB, disk: 0, ephemeral: 0, swap: 0, extra_specs: specs },
}));

/** Three zones of four models, from a third full to nearly full, with a few in maintenance. */
export function demoFleet(): SimulatedHost[] {
  const random = seeded(20_260_101);
  const hosts = ["a", "b", "c"].flatMap((zone) =>
    models.flatMap((model) =>
      Array.from({ length: model.perZone }, (_, at) => {
        const name = `${zone}-${model.name}-${String(at + 1).padStart(2, "0")}`;
        return new SimulatedHost(name, `az-${zone}`, model);
      }),
    ),
  );
  let serial = 0;
  for (const host of hosts) {
    if (random() < 0.03) host.maintenance = "manual";
    const share = 0.35 + 0.6 * random();
    for (let id = 0; id < host.model.cellCount; id++) {
      for (let misses = 0; misses < 3; ) {
        const charge = flavors[Math.floor(random() * flavors.length)];
        if (!charge || !host.hasRoom(id, charge, share)) misses++;
        else host.guests.push({ workloadId: `vm-${++serial}`, charge, cells: [{ id, charge }] });
      }
    }
  }
  return hosts;
}
