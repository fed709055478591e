import { useQuery } from "@tanstack/react-query";
import { call, callForText, hasStatus } from "./client.ts";

type Stored = Readonly<{
  metadata: Readonly<{ name: string; namespace?: string; resourceVersion?: string }>;
}>;

type Page<T> = Readonly<{ items: T[]; metadata: { resourceVersion: string; continue?: string } }>;
type Change<T> = Readonly<{ type: "ADDED" | "MODIFIED" | "DELETED" | "ERROR"; object: T }>;
type Collection<T> = Readonly<{ version: string | undefined; items: readonly T[] }>;

export const keyOf = ({ metadata: { name, namespace } }: Stored) =>
  namespace ? `${namespace}/${name}` : name;

/** Every object of a kind. It is listed once, and then only changes are fetched. */
export function useResources<T extends Stored>(path: string, pauseMs: number) {
  return useQuery({
    queryKey: [path],
    async queryFn({ client, queryKey, signal }) {
      const known = client.getQueryData<Collection<T>>(queryKey);
      return (known?.version && (await watched(path, known, signal))) || listed<T>(path, signal);
    },
    select: ({ items }) => items,
    refetchInterval: ({ state }) => (state.data?.version && !state.error ? pauseMs : 10_000),
  });
}

async function listed<T>(path: string, signal: AbortSignal): Promise<Collection<T>> {
  const items: T[] = [];
  let page: Page<T> | undefined;
  try {
    do {
      const query = { limit: 50, continue: page?.metadata.continue };
      page = await call<Page<T>>(path, { query, signal });
      items.push(...page.items);
    } while (page.metadata.continue);
  } catch (error) {
    // A cluster without the kind's CRD has none of its objects.
    if (!hasStatus(error, 404)) throw error;
  }
  return { version: page?.metadata.resourceVersion, items };
}

/** Nothing if the store no longer knows the changes since that version. */
async function watched<T extends Stored>(path: string, known: Collection<T>, signal: AbortSignal) {
  const query = { watch: true, resourceVersion: known.version, timeoutSeconds: 1 };
  const lines = (await callForText(path, { query, signal })).split("\n").filter(Boolean);
  const objects = new Map(known.items.map((it) => [keyOf(it), it]));
  let { version } = known;
  for (const line of lines) {
    const { type, object }: Change<T> = JSON.parse(line);
    if (type === "ERROR") return undefined;
    if (type === "DELETED") objects.delete(keyOf(object));
    else objects.set(keyOf(object), object);
    version = object.metadata.resourceVersion;
  }
  return { version, items: [...objects.values()] };
}
