import { z } from "zod";
import { conditions, quantities, quantity, resourceName, stringMap } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";

export const zoneLabel = "topology.kubernetes.io/zone";

/** As the owner of a status. */
export const inventoryOwner = "inventory";

/** What the inventory notes on a Hypervisor. */
export const novaAnnotations = {
  /** Nova's exact name for the host, which the ledger, offers and answers use. */
  host: "berth/nova-host",
  provider: "berth/nova-provider",
  /** Nova's allocation ratios, as JSON. */
  overcommit: "berth/nova-overcommit",
  /** Set in place of the label, for a zone whose name no label can hold. */
  zone: "berth/nova-zone",
} as const;

/** Whether the host's compute service is up and enabled. */
export const serviceCondition = "ComputeService";

const names = z.array(z.string()).optional();

const aggregate = z.object({
  name: z.string(),
  uuid: z.string().optional(),
  metadata: stringMap.optional(),
});

const room = {
  capacity: quantities
    .optional()
    .describe("What is physically there for instances, before overcommit."),
  effectiveCapacity: quantities
    .optional()
    .describe("Capacity after overcommit. Derived from spec.overcommit where absent."),
  allocation: quantities.optional().describe("What the instances take."),
};

export const overcommit = z.record(resourceName, z.number().min(1).max(1000));

const text = z.string().optional();

const spec = z.object({
  customTraits: names,
  aggregates: names,
  groups: z
    .array(
      z.object({
        trait: z.object({ name: z.string() }).optional(),
        aggregate: aggregate.optional(),
      }),
    )
    .optional(),
  allowedProjects: names.describe("Project ids. An empty list admits all."),
  maintenance: z.enum(["", "manual", "auto", "ha", "termination"]).optional(),
  maintenanceReason: z.string().optional(),
  overcommit: overcommit.optional(),
});

const status = z.object({
  ...room,
  cells: z.array(z.object({ cellID: z.int().min(0), ...room })).optional(),
  instances: z
    .array(
      z.object({
        id: z.string().min(1),
        name: z.string().optional(),
        active: z.boolean().optional(),
        resources: quantities.optional().describe("This instance's share of the allocation."),
        berth: z
          .object({
            cells: z
              .array(z.object({ cellID: z.int().min(0), resources: quantities }))
              .optional()
              .describe("Its share of each cell. What is bound to no cell is not listed."),
          })
          .optional(),
      }),
    )
    .optional(),
  numInstances: z.int().optional(),
  traits: names,
  // Early versions of the resource list bare names.
  aggregates: z.array(z.union([aggregate, z.string()])).optional(),
  libVirtVersion: text,
  hypervisorVersion: z.string().optional(),
  operatingSystem: z
    .object({
      version: text,
      variantID: text,
      prettyVersion: text,
      kernelName: text,
      kernelRelease: text,
      kernelVersion: text,
      hardwareVendor: text,
      hardwareModel: text,
      firmwareVendor: text,
      firmwareVersion: text,
    })
    .optional(),
  capabilities: z
    .object({
      cpuArch: text,
      cpus: quantity.optional().describe("All of them, with those that the host keeps."),
      memory: quantity.optional().describe("All of it, with what the host keeps."),
    })
    .optional(),
  domainCapabilities: z
    .object({
      arch: text,
      hypervisorType: z.string().optional(),
      supportedCpuModes: names,
      supportedDevices: names,
      supportedFeatures: names,
    })
    .optional(),
  berth: z
    .object({
      childTraits: names.describe("The traits of the host's child providers, such as GPUs."),
      servers: z
        .array(
          z.object({ id: z.string(), flavor: text, flavorGroup: text, project: text, group: text }),
        )
        .optional()
        .describe("What Nova says about the instances."),
    })
    .optional(),
  conditions,
});

const schema = resourceSchema({ spec: spec.optional(), status: status.optional() });
export type Hypervisor = z.output<typeof schema>;

/** The host's name in the ledger and in Nova, which may be one that no object can have. */
export function hostNameOf({ metadata }: Hypervisor): string {
  return metadata.annotations?.[novaAnnotations.host] || metadata.name;
}

export const hypervisorKind: Kind<Hypervisor> = {
  apiVersion: "kvm.cloud.sap/v1",
  kind: "Hypervisor",
  plural: "hypervisors",
  shortNames: ["hv"],
  schema,
  columns: [
    { name: "Zone", path: `.metadata.labels.${zoneLabel.replaceAll(".", "\\.")}` },
    conditionColumn("Ready", "Ready"),
    { name: "Maintenance", path: ".spec.maintenance" },
    { name: "CPU", path: ".status.capacity.cpu" },
    { name: "CPU used", path: ".status.allocation.cpu" },
    { name: "Memory", path: ".status.capacity.memory" },
    { name: "Memory used", path: ".status.allocation.memory" },
    { name: "Instances", path: ".status.numInstances" },
  ],
};
