import { createHash, randomUUID } from "node:crypto";
import { seeded } from "../src/core/random.ts";
import { aNovaRequest, novaObject } from "../test/support/nova.ts";
import { aHypervisor } from "../test/support/resources.ts";

const zoneAggregate = "5f0c3a52-7c1e-4a9b-8d55-0b7a3f6e2c11";
const traits = Array.from({ length: 40 }, (_, at) => `HW_CPU_X86_FEATURE_${at}`);
const sizes = [
  { cpu: 64, gib: 512 },
  { cpu: 96, gib: 768 },
  { cpu: 128, gib: 1024 },
];

export const hostName = (index: number) =>
  `node${String(index % 40).padStart(3, "0")}-bb${String(Math.floor(index / 40)).padStart(4, "0")}`;

const uuidOf = (text: string) =>
  createHash("md5")
    .update(text)
    .digest("hex")
    .replace(/(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-");

/**
 * One of three models with two cells, 40% to 100% full and 70% on average. One host in twenty is
 * set aside for HANA and one in fifty is not ready. Each revision swaps one VM for another.
 */
export function benchHost(index: number, vmCount: number, revision = 0) {
  const random = seeded(index + 1);
  const { cpu, gib } = sizes[index % sizes.length] ?? { cpu: 0, gib: 0 };
  const share = 0.4 + 0.6 * random();
  const vm = {
    cpu: Math.round((2 * cpu * share) / vmCount),
    mib: Math.floor((1024 * gib * share) / vmCount) - (revision % 2),
  };
  const room = (part: number) => ({
    capacity: { cpu: `${cpu * part}`, memory: `${gib * part}Gi` },
    allocation: {
      cpu: `${Math.ceil(vm.cpu * vmCount * part)}`,
      memory: `${vm.mib * vmCount * part}Mi`,
    },
  });
  return aHypervisor(hostName(index), {
    spec: { overcommit: { cpu: 4 } },
    status: {
      ...room(1),
      cells: [0, 1].map((cellID) => ({ cellID, ...room(0.5) })),
      instances: Array.from({ length: vmCount }, (_, at) => ({
        id: uuidOf(`${index}/${at + revision}`),
        name: `instance-${(index * 100 + at + revision).toString(16).padStart(8, "0")}`,
        active: true,
        resources: { cpu: `${vm.cpu}`, memory: `${vm.mib}Mi` },
      })),
      traits: index % 20 === 7 ? [...traits, "CUSTOM_HANA_EXCLUSIVE_HOST"] : traits,
      aggregates: [
        { name: "az-a", uuid: zoneAggregate },
        { name: `bb${Math.floor(index / 40)}`, uuid: uuidOf(`block ${Math.floor(index / 40)}`) },
      ],
      conditions: [{ type: "Ready", status: index % 50 === 3 ? "False" : "True" }],
    },
  });
}

export const extraSpecs = {
  "capabilities:hypervisor_type": "QEMU",
  "trait:CUSTOM_HANA_EXCLUSIVE_HOST": "forbidden",
  "quota:hw_version": "2101",
};

export type Calls = Readonly<{
  pipeline?: string;
  flavors?: readonly Readonly<{ vcpus: number; memoryMb: number }>[];
}>;

/** Gives bodies that offer every host, in one of a few orders, each for a new VM. */
export function novaBodies(
  hostCount: number,
  { pipeline, flavors = [{ vcpus: 2, memoryMb: 4096 }] }: Calls = {},
): () => Buffer {
  const random = seeded(hostCount);
  const blank = randomUUID();
  const templates = Array.from({ length: Math.max(4, flavors.length) }, (_, at) => {
    const weighed = Array.from({ length: hostCount }, (_, at) => [hostName(at), 3 * random()]);
    const shuffled = weighed
      .map((entry) => ({ entry, lot: random() }))
      .sort((a, b) => a.lot - b.lot);
    const body = aNovaRequest(Object.fromEntries(shuffled.map(({ entry }) => entry)), {
      ...{ id: blank, requestId: `req-${blank}`, extraSpecs },
      ...flavors[at % flavors.length],
      spec: {
        availability_zone: "az-a",
        requested_destination: novaObject("Destination", { aggregates: [zoneAggregate] }),
        request_level_params: novaObject("Params", { root_forbidden: ["COMPUTE_STATUS_DISABLED"] }),
      },
    });
    return Buffer.from(JSON.stringify({ ...body, pipeline }));
  });
  let serial = 0;
  return () => {
    const body = Buffer.from(templates[serial++ % templates.length] ?? "");
    body.write(randomUUID(), body.indexOf(blank));
    body.write(randomUUID(), body.indexOf(blank));
    return body;
  };
}
