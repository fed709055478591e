import type { VmTerms } from "../../../core/domains/vms/vm.ts";
import type { Domain } from "../../../core/engine/domain.ts";
import type { Pipeline } from "../../../core/engine/pipeline.ts";
import { isObject } from "../../../core/json.ts";
import type { Admit } from "../../../core/resources/admission.ts";
import { pipelineKind } from "../../../core/resources/pipeline.ts";
import { Refusal } from "../../../runtime/cli/command.ts";
import { locate, readManifests, reportLocated } from "../../../runtime/cli/manifests.ts";
import { PipelineBook } from "../../../runtime/scheduler/pipeline-book.ts";

/** The steps that pipelines may use, and the judge that a server with them would have. */
export type Catalog = Readonly<{ domain: Domain<VmTerms>; admit: Admit }>;

type Choice = Readonly<{ pipeline?: readonly string[]; filename?: readonly string[] }>;

/** Those that are named, or else `pack` and those in the files. */
export async function choosePipelines(
  { pipeline: named, filename }: Choice,
  catalog: Catalog,
): Promise<Pipeline<VmTerms>[]> {
  const book = new PipelineBook(catalog.domain);
  const own = filename ? await pipelinesIn(filename, catalog) : [];
  for (const { metadata, spec } of own) book.set(metadata.name, spec);
  const names = named ?? ["pack", ...own.map(({ metadata }) => metadata.name)];
  return [...new Set(names)].map((name) => book.ready(name));
}

async function pipelinesIn(filename: readonly string[], { domain, admit }: Catalog) {
  const { manifests, problems } = await readManifests({ filename });
  const pipelines = manifests.flatMap((manifest) => {
    const { value } = manifest;
    if (!isObject(value) || value.kind !== pipelineKind.kind) return [];
    const admitted = admit(value);
    reportLocated(
      [],
      admitted.warnings.map((it) => locate(manifest, it)),
    );
    if (admitted.ok) return [pipelineKind.schema.parse(admitted.object)];
    problems.push(...admitted.problems.map((it) => locate(manifest, it)));
    return [];
  });
  reportLocated(problems, []);
  if (problems.length > 0) throw new Refusal([]);
  const usable = pipelines.filter(
    ({ spec }) => spec.schedulingDomain === domain.name && spec.type === "filter-weigher",
  );
  if (usable.length > 0) return usable;
  throw new Error(`there is no Pipeline that places VMs in ${filename.join(", ")}`);
}
