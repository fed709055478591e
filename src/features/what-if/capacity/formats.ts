import { z } from "zod";
import { vmDescription } from "../../../core/domains/vms/placement-call.ts";
import { amounts } from "../../../core/ledger/amounts.ts";
import { limits } from "../../../core/limits.ts";
import { blocker } from "../../../core/planner/plan.ts";

export const capacityPaths = {
  size: "/v1/capacity",
  flavors: "/v1/capacity/flavors",
  failures: "/v1/capacity/failures",
} as const;

const places = z.array(z.string().min(1)).max(limits.hosts).default([]);

const absence = {
  without: places.describe("Hosts or zones to leave out."),
  rehome: z.boolean().default(false).describe("First place their VMs on the hosts that remain."),
};

export const groupings = ["zone", "aggregate", "host"] as const;

export const capacityBody = vmDescription.extend({
  resources: vmDescription.shape.resources
    .optional()
    .describe("Without them, `flavor` is looked up."),
  by: z.enum(groupings).default("zone").describe("What the answer has a row for."),
  ...absence,
});
export type CapacityWish = z.output<typeof capacityBody>;

export const flavorsBody = capacityBody.omit({
  ...{ resources: true, flavor: true, extraSpecs: true },
  ...{ cells: true, pageSize: true, dedicatedCpus: true },
} as const);
export type FlavorsWish = z.output<typeof flavorsBody>;

export const failuresBody = z.strictObject({
  of: places.describe("The hosts, or the zones of the hosts, to try. Without any, all."),
  ...absence,
});
export type FailuresWish = z.output<typeof failuresBody>;

const limit = z.object({
  code: z.string().describe("As in a decision's reasons."),
  resource: z.string().optional(),
  hosts: z.int().describe("How many take no further VM for this cause."),
  example: z.string().describe("A sentence about one of them, once it is filled."),
});
export type Limit = z.output<typeof limit>;

const tally = z.object({
  fits: z.int(),
  hosts: z.int(),
  hostsWithRoom: z.int(),
  free: amounts.describe("Today, on the open hosts that could ever take such a VM."),
  stranded: amounts.describe("The part of `free` that is left on hosts too full for one more."),
  limits: z
    .array(limit)
    .describe("The commonest first, with those of hosts that never could last."),
});
export type Tally = z.output<typeof tally>;

const count = tally.extend({
  flavor: z.string().optional(),
  resources: amounts,
  rows: z.array(tally.extend({ name: z.string() })).describe("Each counted by itself."),
  notes: z.array(z.string()),
  unchecked: z.array(z.string()),
});
export type Count = z.output<typeof count>;

const leftOut = z.object({
  hosts: z.int(),
  workloads: z.int().describe("The VMs on those hosts."),
  homeless: z.array(blocker).optional().describe("With `rehome`: those that fit nowhere else."),
});
export type LeftOut = z.output<typeof leftOut>;

const setting = { pipeline: z.string(), by: z.enum(groupings), without: leftOut.optional() };

export const capacityAnswer = count.extend(setting);
export type CapacityAnswer = z.output<typeof capacityAnswer>;

export const flavorsAnswer = z.object({ flavors: z.array(count), ...setting });
export type FlavorsAnswer = z.output<typeof flavorsAnswer>;

export const failuresAnswer = z.object({
  checked: z.int().describe("Hosts, each taken to fail alone."),
  atRisk: z.array(
    z.object({
      host: z.string(),
      zone: z.string().optional(),
      workloads: z.int(),
      homeless: z.array(blocker).describe("The VMs that would fit nowhere else."),
    }),
  ),
  without: leftOut.optional(),
  unchecked: z.array(z.string()),
});
export type FailuresAnswer = z.output<typeof failuresAnswer>;
