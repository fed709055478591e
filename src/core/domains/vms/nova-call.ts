import type { Request } from "../../engine/request.ts";
import { InvalidInput, parse } from "../../problems.ts";
import type { PipelineSpec } from "../../resources/pipeline.ts";
import { readOffer } from "../offer.ts";
import { manner } from "../wire.ts";
import { type NovaBody, novaBody } from "./nova-body.ts";
import { vmOf } from "./nova-vm.ts";
import { isInternal, isRebuild, type VmTerms } from "./vm.ts";

export type NovaSettings = Readonly<{
  /** For a request that names no pipeline, when the one that Cortex would infer does not exist. */
  novaPipeline: string;
  evacuationShuffleK: number;
  experimentalProjectIDs: readonly string[];
}>;

export type NovaSurroundings = Readonly<{
  settings: NovaSettings;
  pipelineSpec(name: string): PipelineSpec | undefined;
  /** For a request without an instance id. */
  newId(): string;
  random(): number;
}>;

export type VmCall = Readonly<{
  pipeline: string;
  request: Request<VmTerms>;
  skipsHistory?: boolean;
}>;

/** Turns the body of a Nova call into a request to the engine. Throws `InvalidInput`. */
export function readNovaCall(input: unknown, around: NovaSurroundings): VmCall {
  const body = parse(novaBody, input);
  const { options, sandboxed } = body;
  const { settings } = around;
  const offer = readOffer(body.hosts, body.weights);
  const pipeline =
    body.pipeline ||
    inferredPipelines(body, settings).find((name) => around.pipelineSpec(name)) ||
    settings.novaPipeline;
  const getsWholeFleet =
    offer.names.length === 0 &&
    (body.preselectAllHosts || around.pipelineSpec(pipeline)?.ignorePreselection === true);
  const workload = vmOf(body, body.spec.instance_uuid || around.newId(), !getsWholeFleet);
  const { mode, accounting, limit } = manner(options, sandboxed);
  const shuffles = workload.intent === "evacuate" && settings.evacuationShuffleK > 1;
  return {
    pipeline,
    skipsHistory: options.skip_history,
    request: {
      workload,
      offer: getsWholeFleet ? undefined : offer,
      mode: isInternal(workload) || isRebuild(workload) ? "probe" : mode,
      accounting,
      limit,
      sandboxed,
      shuffle: shuffles ? { count: settings.evacuationShuffleK, random: around.random } : undefined,
    },
  };
}

const families = new Map([
  ["qemu", "kvm"],
  ["ch", "kvm"],
  ["vmware vcenter server", "vmware"],
]);

const purposes = new Map([
  ["forbidden", "general-purpose-load-balancing"],
  ["required", "hana-bin-packing"],
]);

/** The names that Cortex's versions would choose, the most specific first. */
function inferredPipelines({ spec, reservation }: NovaBody, settings: NovaSettings): string[] {
  const specs = spec.flavor.extra_specs;
  const family = families.get(specs["capabilities:hypervisor_type"]?.toLowerCase() ?? "");
  const purpose = purposes.get(
    specs["trait:CUSTOM_HANA_EXCLUSIVE_HOST"]?.toLowerCase() ?? "forbidden",
  );
  if (reservation && family === "vmware") {
    throw InvalidInput.at(["reservation"], "is not supported for VMware flavors");
  }
  if (!family || !purpose) return [];
  const name = `${family}-${purpose}`;
  const wantsAllFilters = reservation || settings.experimentalProjectIDs.includes(spec.project_id);
  return family === "kvm" && wantsAllFilters ? [`${name}-all-filters-enabled`, name] : [name];
}
