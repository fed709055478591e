// Random requests, each of which can be written as a Nova body or as a /v1 body.
import fc from "fast-check";
import { aNovaRequest, novaObject, serverGroup } from "../support/nova.ts";
import { between, oneOf, project, sometimes, trait, zone } from "./fleets.ts";

const groups = [
  { id: "apart", policy: "anti-affinity", maxPerHost: 1, members: ["old-on-a"] },
  { id: "in-pairs", policy: "anti-affinity", maxPerHost: 2, members: ["old-on-c"] },
  { id: "together", policy: "affinity", maxPerHost: 1, members: [] },
  { id: "joining", policy: "affinity", maxPerHost: 1, members: ["old-on-a"] },
  { id: "near", policy: "soft-affinity", maxPerHost: 1, members: ["old-on-e"] },
  { id: "far", policy: "soft-anti-affinity", maxPerHost: 1, members: ["old-on-c"] },
];

const piece = fc.record({ cpu: oneOf(1, 1, 2, 4, 6), mib: oneOf(512, 1024, 2048, 4096, 12288) });

// Weights above 19 are all alike after tanh, and leave the order to the tie-break.
const weight = oneOf(0, 0.5, -1, 25, 30, 40);

export const requests = fc.record({
  api: oneOf("nova", "v1"),
  pieces: fc.array(piece, { minLength: 1, maxLength: 3 }),
  numa: sometimes(
    2,
    fc.record({
      page: sometimes(2, oneOf("small", "large", "any", "2Mi", "1Gi")),
      pinned: oneOf(false, false, true),
    }),
  ),
  gpu: sometimes(10, fc.constant(1)),
  project,
  zone: sometimes(6, zone),
  required: sometimes(8, trait),
  forbidden: sometimes(8, trait),
  group: sometimes(2, oneOf(...groups)),
  pipeline: oneOf("keep-order", "pack", "spread", "weighed", "weighed"),
  offer: fc.array(fc.record({ weight, place: between(0, 9) }), { minLength: 5, maxLength: 5 }),
});

const novaPageSizes = { small: -1, large: -2, any: -3, "2Mi": 2048, "1Gi": 1024 * 1024 };

function topologyOf(pieces, { page, pinned }) {
  const cells = pieces.map(({ cpu, mib }, id) => {
    const cpus = Array.from({ length: cpu }, (_, at) => 8 * id + at);
    return novaObject("InstanceNUMACell", {
      id,
      cpuset: pinned ? [] : cpus,
      pcpuset: pinned ? cpus : [],
      memory: mib,
      pagesize: novaPageSizes[page] ?? null,
    });
  });
  return novaObject("InstanceNUMATopology", { cells });
}

/** Its group lists no hosts and none of the VMs just placed, as in a burst. */
export function novaBodyOf(id, hosts, request) {
  const { pieces, numa, group, required, forbidden } = request;
  const offered = hosts
    .map((host, at) => ({ host, ...request.offer[at] }))
    .filter(({ place }, at) => at === 0 || place > 0)
    .sort((a, b) => a.place - b.place);
  return aNovaRequest(Object.fromEntries(offered.map((it) => [it.host, it.weight])), {
    id,
    requestId: `req-${id}`,
    vcpus: pieces.reduce((total, it) => total + it.cpu, 0),
    memoryMb: pieces.reduce((total, it) => total + it.mib, 0),
    extraSpecs: {
      ...(required && { [`trait:${required}`]: "required" }),
      ...(forbidden && { [`trait:${forbidden}`]: "forbidden" }),
    },
    pipeline: request.pipeline,
    spec: {
      project_id: request.project,
      availability_zone: request.zone ?? null,
      numa_topology: numa ? topologyOf(pieces, numa) : null,
      instance_group:
        group &&
        serverGroup(group.id, group.policy, {
          members: [...group.members, id],
          _rules: { max_server_per_host: String(group.maxPerHost) },
        }),
    },
  });
}

export function placementBodyOf(id, { pieces, numa, gpu, required, forbidden, ...request }) {
  const [{ cpu, mib }] = pieces;
  return {
    id,
    resources: {
      cpu: cpu * pieces.length,
      memory: `${mib * pieces.length}Mi`,
      ...(gpu && { gpu }),
    },
    ...(numa && { cells: pieces.length, pageSize: numa.page, dedicatedCpus: numa.pinned }),
    requiredTraits: required ? [required] : [],
    forbiddenTraits: forbidden ? [forbidden] : [],
    project: request.project,
    zone: request.zone,
    group: request.group,
    pipeline: request.pipeline,
  };
}
