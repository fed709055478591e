import { z } from "zod";
import { type JsonObject, own, parseOrUndefined, replacementPatch, sameJson } from "../../json.ts";
import { type Hypervisor, novaAnnotations, overcommit } from "../../resources/hypervisor.ts";

/** The ratios in `spec.overcommit` that came from mappings. Any other was set by hand. */
export const mappedAnnotation = "berth/mapped-overcommit";

const trait = z.string().min(1).optional();

/** `TRAIT:cpu=4+memory=1.5`, or `!TRAIT:…`, which suits a flag. */
function fromText(input: unknown): unknown {
  const [, not, name, ratios] = (typeof input === "string" && /^(!?)(\w+):(.+)$/.exec(input)) || [];
  if (!ratios) return input;
  const pairs = ratios.split("+").map((pair) => pair.split("="));
  const overcommit = Object.fromEntries(pairs.map(([key, ratio]) => [key, Number(ratio)]));
  return { [not ? "hasntTrait" : "hasTrait"]: name, overcommit };
}

export const overcommitMapping = z.preprocess(
  fromText,
  z
    .strictObject({ overcommit, hasTrait: trait, hasntTrait: trait })
    .refine(
      (it) => !it.hasTrait !== !it.hasntTrait,
      "needs exactly one of hasTrait and hasntTrait",
    ),
);
export type OvercommitMapping = z.output<typeof overcommitMapping>;

const anyRatios = z.record(z.string(), z.number().positive());

/** Anyone can edit an annotation, so one that cannot be read counts as empty. */
function ratiosIn({ metadata }: Pick<Hypervisor, "metadata">, annotation: string) {
  const noted = metadata.annotations?.[annotation];
  return (noted && anyRatios.safeParse(parseOrUndefined(noted)).data) || {};
}

/** Nova's own ratios, which apply where `spec.overcommit` has none. */
export function novaRatiosOf(hypervisor: Pick<Hypervisor, "metadata">): Record<string, number> {
  return ratiosIn(hypervisor, novaAnnotations.overcommit);
}

/** The patch that gives a host the ratios of its mappings, a later one winning, or nothing to do. */
export function mappingPatch(
  hypervisor: Hypervisor,
  mappings: readonly OvercommitMapping[],
): JsonObject | undefined {
  const { metadata, spec, status } = hypervisor;
  if (mappings.length === 0 && !metadata.annotations?.[mappedAnnotation]) return undefined;
  const [current, before] = [spec?.overcommit ?? {}, ratiosIn(hypervisor, mappedAnnotation)];
  const byHand = Object.fromEntries(
    Object.entries(current).filter(([resource, ratio]) => own(before, resource) !== ratio),
  );
  const traits = status?.traits ?? [];
  const matching = mappings.filter(({ hasTrait, hasntTrait = "" }) =>
    hasTrait ? traits.includes(hasTrait) : !traits.includes(hasntTrait),
  );
  const mapped = Object.fromEntries(
    matching
      .flatMap((mapping) => Object.entries(mapping.overcommit))
      .filter(([resource]) => own(byHand, resource) === undefined),
  );
  const wanted = { ...mapped, ...byHand };
  if (sameJson(mapped, before) && sameJson(wanted, current)) return undefined;
  const note = Object.keys(mapped).length > 0 ? JSON.stringify(mapped) : null;
  return {
    metadata: {
      resourceVersion: metadata.resourceVersion,
      annotations: { [mappedAnnotation]: note },
    },
    spec: { overcommit: Object.keys(wanted).length > 0 ? replacementPatch(current, wanted) : null },
  };
}
