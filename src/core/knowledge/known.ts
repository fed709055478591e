import { each, type Work } from "../work.ts";
import { type ExtractorName, type Features, featureKeys } from "./features.ts";

/** The age of the input that goes stale first, and until when it may be used. */
export type Freshness = Readonly<{
  asOf: number;
  staleAt: number;
  /** Such as `the Datasource nova-servers`. */
  limitedBy: string;
}>;

type Content<E extends ExtractorName> = Freshness &
  Readonly<{
    extractor: E;
    features: readonly Features[E][];
    /** The alias of the metric that it was made from, if it was. */
    metric?: string | undefined;
  }>;

/** What one extraction gave. It never changes, so it may key a cache. */
export type Known<E extends ExtractorName = ExtractorName> = Content<E> &
  Readonly<{ byKey(scope?: string): ReadonlyMap<string, Features[E]> }>;

const none: ReadonlyMap<string, never> = new Map<string, never>();

/** Indexes the features for the steps that read them. */
export function* knownOf<E extends ExtractorName>(content: Content<E>): Work<Known<E>> {
  const keys = featureKeys[content.extractor];
  const scopes = new Map<string, Map<string, Features[E]>>();
  if (keys) {
    yield* each(content.features, (feature) => {
      const scope = keys.scopeOf?.(feature) ?? "";
      const index = scopes.get(scope) ?? new Map<string, Features[E]>();
      scopes.set(scope, index.set(keys.keyOf(feature), feature));
    });
  }
  return { ...content, byKey: (scope = "") => scopes.get(scope) ?? none };
}

export function isFrom<E extends ExtractorName>(
  extractor: E,
  known: Pick<Known, "extractor"> | undefined,
): known is Known<E> {
  return known?.extractor === extractor;
}
