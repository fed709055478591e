import { z } from "zod";
import { own, parseOrUndefined } from "../../../core/json.ts";
import type { Resource } from "../../../core/resources/kind.ts";
import type { Labels } from "../../../core/selector.ts";

/** What the virtual kubelet put on an object, so that it takes off nothing that others put there. */
export const appliedAnnotation = "berth/applied";

const keys = z.array(z.string()).default([]);
const applied = z.object({
  labels: keys,
  annotations: keys,
  taints: z.array(z.string()).optional(),
  images: z.record(z.string(), z.string()).optional(),
});
type Applied = z.output<typeof applied>;

type Metadata = Pick<Resource["metadata"], "labels" | "annotations">;
type Entries = Readonly<{ labels: Labels; annotations: Labels }>;

export function appliedTo({ annotations }: Metadata): Applied {
  const recorded = parseOrUndefined(annotations?.[appliedAnnotation] ?? "{}");
  return applied.safeParse(recorded).data ?? { labels: [], annotations: [] };
}

/** The entries, with the record of them among the annotations. */
export function recorded(entries: Entries, more: Pick<Applied, "taints" | "images">): Entries {
  const { labels, annotations } = entries;
  const record = { labels: Object.keys(labels), annotations: Object.keys(annotations), ...more };
  return { labels, annotations: { ...annotations, [appliedAnnotation]: JSON.stringify(record) } };
}

/** The merge patch that brings metadata in step, unless it is. */
export function entriesPatch(present: Metadata, wanted: Entries) {
  const before = appliedTo(present);
  const changesTo = (part: keyof Entries) => {
    const has = present[part] ?? {};
    const gone = before[part].filter((key) => Object.hasOwn(has, key));
    const all = [...gone.map((key) => [key, null] as const), ...Object.entries(wanted[part])];
    return [...new Map(all)].filter(([key, value]) => own(has, key) !== value);
  };
  const [labels, annotations] = [changesTo("labels"), changesTo("annotations")];
  if (labels.length + annotations.length === 0) return undefined;
  return { labels: Object.fromEntries(labels), annotations: Object.fromEntries(annotations) };
}

export function without(entries: Labels | undefined, isLeftOut: (key: string) => boolean): Labels {
  return Object.fromEntries(Object.entries(entries ?? {}).filter(([key]) => !isLeftOut(key)));
}
