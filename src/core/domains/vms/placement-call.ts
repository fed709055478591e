import { z } from "zod";
import { trueAccounting } from "../../engine/step.ts";
import { withoutNulls } from "../../json.ts";
import { amountOf, dedicatedCpu, isPool } from "../../ledger/amounts.ts";
import { type GuestCell, groupPolicy } from "../../ledger/workload.ts";
import { limits } from "../../limits.ts";
import { InvalidInput, parse } from "../../problems.ts";
import { MiB } from "../../quantity.ts";
import { quantities, quantity, stringMap } from "../../resources/fields.ts";
import type { VmCall } from "./nova-call.ts";
import { traitsMarked } from "./nova-vm.ts";
import { plainVm, type Vm } from "./vm.ts";

const name = z.string().min(1).max(255);
const names = z.array(name).default([]);

const resources = quantities.superRefine((asked, context) => {
  const problem = (resource: string, message: string) =>
    context.addIssue({ code: "custom", path: [resource], message });
  for (const resource of ["cpu", "memory"]) {
    if (amountOf(asked, resource) === 0) problem(resource, "is required, and must be above 0");
  }
  const bytes = amountOf(asked, "memory");
  if (bytes > 0 && bytes < MiB)
    problem("memory", `is only ${bytes} bytes; give a unit, as in 16Gi`);
  for (const resource of Object.keys(asked)) {
    if (isPool(resource)) problem(resource, "cannot be asked for by amount; set pageSize");
    if (resource === dedicatedCpu)
      problem(resource, "cannot be asked for by amount; set dedicatedCpus");
  }
});

const pageSize = z.union(
  [z.enum(["small", "large", "any"]), quantity.pipe(z.number().positive())],
  {
    error: "must be small, large, any, or a size such as 2Mi",
  },
);

/** The body of `POST /v1/placements`. */
export const placementBody = z.strictObject({
  id: name.optional().describe("The id that the host will list the VM under. Made up if absent."),
  resources: resources.describe("`cpu`, `memory`, and any other resource that hosts report."),
  zone: name.optional(),
  project: name.optional(),
  group: z
    .strictObject({
      id: name,
      policy: groupPolicy,
      maxPerHost: z.int().min(1).default(1),
      members: names.describe("Members that Berth did not place."),
    })
    .optional(),
  cells: z.int().min(1).max(limits.guestCells).optional().describe("Equal NUMA cells."),
  pageSize: pageSize.optional(),
  dedicatedCpus: z.boolean().default(false),
  requiredTraits: names,
  forbiddenTraits: names,
  flavor: name.optional(),
  extraSpecs: stringMap.default({}),
  pipeline: name.default("pack"),
  dryRun: z.boolean().default(false),
  limit: z.int().min(1).max(limits.hosts).default(10),
});

/** The part of that body that says what the VM is. */
export const vmDescription = placementBody.omit({ id: true, dryRun: true, limit: true });
export type VmDescription = z.output<typeof vmDescription>;

/** Turns the body of a `/v1/placements` call into a request to the engine. */
export function readPlacementCall(input: unknown, newId: () => string): VmCall {
  const body = parse(placementBody, withoutNulls(input));
  return {
    pipeline: body.pipeline,
    request: {
      workload: describedVm(body.id ?? newId(), body),
      offer: undefined,
      mode: body.dryRun ? "preview" : "claim",
      accounting: trueAccounting,
      limit: body.limit,
      sandboxed: false,
    },
  };
}

export function describedVm(id: string, body: VmDescription): Vm {
  const { extraSpecs } = body;
  return {
    ...plainVm(id, body.resources),
    cells: guestCellsOf(body),
    project: body.project,
    zone: body.zone,
    group: body.group && { ...body.group, hosts: [] },
    flavor: body.flavor ?? "",
    extraSpecs,
    requiredTraits: [...body.requiredTraits, ...traitsMarked("required", extraSpecs)],
    forbiddenTraits: [...body.forbiddenTraits, ...traitsMarked("forbidden", extraSpecs)],
  };
}

/** As in Nova, huge pages and pinning imply one cell, and cells must divide the VM evenly. */
function guestCellsOf({ resources, cells, pageSize, dedicatedCpus }: VmDescription): GuestCell[] {
  const count = cells ?? (pageSize || dedicatedCpus ? 1 : 0);
  if (count === 0) return [];
  const cpus = amountOf(resources, "cpu") / count;
  const memoryBytes = amountOf(resources, "memory") / count;
  if (!Number.isInteger(cpus) || !Number.isInteger(memoryBytes)) {
    throw InvalidInput.at(["cells"], `${count} cells do not divide the CPUs and memory evenly`);
  }
  const cell = {
    sharedCpus: dedicatedCpus ? 0 : cpus,
    dedicatedCpus: dedicatedCpus ? cpus : 0,
    memoryBytes,
    pageSize,
  };
  return Array.from({ length: count }, () => cell);
}
