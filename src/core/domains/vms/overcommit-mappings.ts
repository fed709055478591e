import { z } from "zod";
import { type JsonObject, own, replacementPatch, sameJson } from "../../json.ts";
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

function lastMapped({ metadata }: Hypervisor): Readonly<Record<string, number>> {
  try {
    return overcommit.parse(JSON.parse(metadata.annotations?.[mappedAnnotation] ?? "{}"));
  } catch {
    return {};
  }
}

const anyRatios = z.record(z.string(), z.number().positive());

/** Nova's own ratios, which apply where `spec.overcommit` has none. */
export function novaRatiosOf({ metadata }: Pick<Hypervisor, "metadata">): Record<string, number> {
  const noted = metadata.annotations?.[novaAnnotations.overcommit];
  try {
    return noted ? anyRatios.parse(JSON.parse(noted)) : {};
  } catch {
    return {};
  }
}

/** The patch that gives a host the ratios of its mappings, a later one winning, or nothing to do. */
export function mappingPatch(
  hypervisor: Hypervisor,
  mappings: readonly OvercommitMapping[],
): JsonObject | undefined {
  const { metadata, spec, status } = hypervisor;
  if (mappings.length === 0 && !metadata.annotations?.[mappedAnnotation]) return undefined;
  const [current, before] = [spec?.overcommit ?? {}, lastMapped(hypervisor)];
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
