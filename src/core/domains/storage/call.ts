import { z } from "zod";
import type { Request } from "../../engine/request.ts";
import { nothing } from "../../ledger/amounts.ts";
import { parse } from "../../problems.ts";
import type { PipelineSpec } from "../../resources/pipeline.ts";
import { readOffer } from "../offer.ts";
import { callOptions, manner, wireFlag, wireId, wireObject } from "../wire.ts";
import type { StorageDomain } from "./domain.ts";
import { gigabytes, isNew, isOnBackend, type StorageTerms, type Volume } from "./volume.ts";

type Surroundings = Readonly<{
  pipelineSpec(name: string): PipelineSpec | undefined;
  /** For a call with neither a volume's id nor a request's. */
  newId(): string;
}>;

const bodyOf = ({ service }: StorageDomain) =>
  wireObject({
    spec: service.spec,
    context: wireObject({ request_id: wireId, project_id: wireId }).prefault({}),
    hosts: z.unknown().optional(),
    weights: z.unknown().optional(),
    pipeline: wireId,
    options: callOptions,
    sandboxed: wireFlag,
    preselectAllHosts: wireFlag,
  });

/** The body of a Cinder or Manila call, and a reader for it that throws `InvalidInput`. */
export function storageCalls(domain: StorageDomain, around: Surroundings) {
  const body = bodyOf(domain);
  function readCall(input: unknown) {
    const { spec, context, options, ...call } = parse(body, input);
    const offer = readOffer(call.hosts, call.weights);
    const pipeline = call.pipeline || domain.defaultPipeline;
    const getsAllPools =
      offer.names.length === 0 &&
      (call.preselectAllHosts || around.pipelineSpec(pipeline)?.ignorePreselection === true);
    const { sizeGiB, backend, ...order } = spec;
    const id = order.id || context.request_id || around.newId();
    // A clustered Cinder ties a clone to its cluster's name, and offers pools by their hosts'.
    const isAstray = backend !== undefined && !offer.names.some((it) => isOnBackend(it, backend));
    const workload: Volume = {
      ...order,
      id,
      requestId: context.request_id || id,
      project: order.project || context.project_id || undefined,
      backend: isAstray ? undefined : backend,
      resources: sizeGiB ? { [gigabytes]: sizeGiB } : nothing,
      cells: [],
      batchSize: 1,
      vetted: !getsAllPools,
    };
    const asked = manner(options, call.sandboxed);
    const request: Request<StorageTerms> = {
      ...asked,
      workload,
      offer: getsAllPools ? undefined : offer,
      mode: isNew(workload) && sizeGiB && !isAstray ? asked.mode : "probe",
    };
    return { pipeline, skipsHistory: options.skip_history, request };
  }
  return { body, readCall };
}
