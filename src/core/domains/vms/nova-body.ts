import { z } from "zod";
import { groupPolicy } from "../../ledger/workload.ts";
import { limits } from "../../limits.ts";
import { callOptions, wireFlag, wireId, wireNames, wireObject, wireText } from "../wire.ts";

/** Nova wraps each of its objects, and keeps the fields under one key. */
function enveloped<Data>(data: z.ZodType<Data>) {
  return z
    .object({ "nova_object.data": data })
    .transform((envelope) => envelope["nova_object.data"]);
}

const novaObject = <Shape extends z.ZodRawShape>(shape: Shape) => enveloped(wireObject(shape));

const count = z
  .int()
  .min(0)
  .max(2 ** 32)
  .default(0);
const cpuIds = z.array(z.int()).default([]);
const anyValues = z.record(z.string(), z.unknown());

const flavor = novaObject({
  name: wireText,
  vcpus: count,
  memory_mb: count,
  root_gb: count,
  ephemeral_gb: count,
  swap: count,
  extra_specs: z.record(z.string(), z.string()).default({}),
});

const numaCell = novaObject({
  cpuset: cpuIds,
  pcpuset: cpuIds.unwrap().optional(),
  memory: count,
  pagesize: z
    .int()
    .min(-3)
    .max(2 ** 32)
    .optional(),
  cpu_policy: wireText,
});

/** Nova sends its rules as strings here, and as numbers elsewhere. */
const serverCount = z
  .union(
    [
      z.int(),
      z
        .string()
        .regex(/^\d{1,9}$/)
        .transform(Number),
    ],
    {
      error: "must be a whole number",
    },
  )
  .pipe(z.number().min(1));

const instanceGroup = novaObject({
  uuid: wireId,
  policy: groupPolicy.or(z.literal("")).default(""),
  policies: z.array(groupPolicy).default([]),
  members: wireNames,
  hosts: wireNames,
  _rules: wireObject({ max_server_per_host: serverCount.default(1) }).prefault({}),
});

const spec = novaObject({
  project_id: wireText,
  instance_uuid: wireId,
  availability_zone: wireText,
  num_instances: count,
  is_bfv: wireFlag,
  scheduler_hints: anyValues.default({}),
  ignore_hosts: wireNames,
  force_hosts: wireNames,
  force_nodes: wireNames,
  flavor,
  image: novaObject({ properties: enveloped(anyValues).optional() }).optional(),
  instance_group: instanceGroup.optional(),
  // Only the presence of `cell` is read: its fields may hold database passwords.
  requested_destination: novaObject({
    host: wireText,
    node: wireText,
    aggregates: wireNames,
    forbidden_aggregates: wireNames,
    cell: z.unknown().transform(Boolean).optional(),
  }).optional(),
  numa_topology: novaObject({
    cells: z.array(numaCell).max(limits.guestCells).default([]),
    emulator_threads_policy: wireText,
  }).optional(),
  pci_requests: novaObject({ requests: z.array(z.unknown()).default([]) }).optional(),
  request_level_params: novaObject({
    root_required: wireNames,
    root_forbidden: wireNames,
  }).optional(),
});

/** The body of `POST /scheduler/nova/external`. `readOffer` reads `hosts` and `weights`. */
export const novaBody = wireObject({
  spec,
  context: wireObject({ request_id: wireId }).prefault({}),
  hosts: z.unknown().optional(),
  weights: z.unknown().optional(),
  pipeline: wireText,
  options: callOptions,
  rebuild: wireFlag,
  resize: wireFlag,
  live: wireFlag,
  vmware: wireFlag,
  reservation: wireFlag,
  sandboxed: wireFlag,
  preselectAllHosts: wireFlag,
});
export type NovaBody = z.output<typeof novaBody>;
