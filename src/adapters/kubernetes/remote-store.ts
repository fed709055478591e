import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { JsonObject } from "../../core/json.ts";
import { quickened } from "../../core/problems.ts";
import {
  collectionPath,
  type KindName,
  type Resource,
  resource,
} from "../../core/resources/kind.ts";
import { hasReason } from "../store/api-error.ts";
import {
  type Change,
  type ListOptions,
  type Page,
  type Part,
  type Ref,
  refOf,
  type Store,
} from "../store/store.ts";
import { type ApiClient, errorIn, Unreachable } from "./client.ts";

const list = z.object({
  metadata: z.object({ resourceVersion: z.string(), continue: z.string().optional() }),
  items: z.array(z.looseObject({})),
});

const watchEvent = z.object({
  type: z.enum(["ADDED", "MODIFIED", "DELETED", "BOOKMARK", "ERROR"]),
  object: z.unknown(),
});

const versioned = z.object({ metadata: z.object({ resourceVersion: z.string() }) });

export type Selection = Readonly<{ labelSelector?: string; fieldSelector?: string }>;

type RemoteStoreOptions = Readonly<{
  /** Narrows every list and watch. An object that stops matching is reported as deleted. */
  selection?: Selection;
  /** The server ends each watch after this long, so a longer silence means a dead connection. */
  watchSeconds?: number;
}>;

/** A watch that ends sooner was cut short. So many in a row, with nothing new, are a failure. */
const shortWatch = { ms: 500, inARow: 3 };

function pathOf({ kind, namespace, name }: Ref, part: Part = "main"): string {
  const collection = collectionPath(kind, namespace && encodeURIComponent(namespace));
  return `${collection}/${encodeURIComponent(name)}${part === "status" ? "/status" : ""}`;
}

/** The store behind an API: Kubernetes', or that of a Berth server. */
export class RemoteStore implements Store {
  readonly #client: ApiClient;
  readonly #watchSeconds: number;
  readonly #selection: Selection;

  constructor(client: ApiClient, { watchSeconds = 30, selection = {} }: RemoteStoreOptions = {}) {
    this.#client = client;
    this.#watchSeconds = watchSeconds;
    this.#selection = selection;
  }

  /** A view on the same connections. */
  where(selection: Selection): RemoteStore {
    return new RemoteStore(this.#client, { watchSeconds: this.#watchSeconds, selection });
  }

  async get(ref: Ref): Promise<Resource | undefined> {
    try {
      return resource.parse(await this.#client.json({ path: pathOf(ref) }));
    } catch (error) {
      if (hasReason(error, "NotFound")) return undefined;
      throw error;
    }
  }

  async list(
    kind: KindName,
    options: ListOptions & { fieldSelector?: string } = {},
  ): Promise<Page> {
    const { namespace, limit, cursor, fieldSelector = this.#selection.fieldSelector } = options;
    const query = { ...this.#selection, limit, continue: cursor, fieldSelector };
    const path = collectionPath(kind, namespace && encodeURIComponent(namespace));
    const { metadata, items } = list.parse(await this.#client.json({ path, query }));
    // Lists of Kubernetes' own kinds leave these two fields out of their items.
    const type = { apiVersion: kind.apiVersion, kind: kind.kind };
    return {
      items: items.map((item) => quickened(resource).parse({ ...type, ...item })),
      resourceVersion: metadata.resourceVersion,
      cursor: metadata.continue || undefined,
    };
  }

  async create(kind: KindName, body: Resource): Promise<Resource> {
    const path = collectionPath(kind, body.metadata.namespace);
    return quickened(resource).parse(await this.#client.json({ method: "POST", path, body }));
  }

  async replace(kind: KindName, body: Resource, part?: Part): Promise<Resource> {
    const path = pathOf(refOf(kind, body), part);
    return resource.parse(await this.#client.json({ method: "PUT", path, body }));
  }

  async patch(ref: Ref, body: JsonObject, part?: Part): Promise<Resource> {
    return resource.parse(
      await this.#client.json({ method: "PATCH", path: pathOf(ref, part), body }),
    );
  }

  /** Asks something of an object, such as a pod's `binding`. Only Kubernetes serves these. */
  async post(
    ref: Ref,
    subresource: string,
    body: JsonObject,
    signal?: AbortSignal,
    timeoutMs?: number,
  ): Promise<void> {
    const path = `${pathOf(ref)}/${subresource}`;
    await this.#client.json({ method: "POST", path, body, signal, timeoutMs });
  }

  async delete(ref: Ref, resourceVersion?: string): Promise<void> {
    const body = resourceVersion ? { preconditions: { resourceVersion } } : undefined;
    await this.#client.json({ method: "DELETE", path: pathOf(ref), body });
  }

  /** Deletes this very object, and no later one of its name. One that is gone already is no fault. */
  async deleteExactly(
    kind: KindName,
    object: Resource,
    gracePeriodSeconds?: number,
  ): Promise<void> {
    const body = { preconditions: { uid: object.metadata.uid }, gracePeriodSeconds };
    try {
      await this.#client.json({ method: "DELETE", path: pathOf(refOf(kind, object)), body });
    } catch (error) {
      if (!hasReason(error, "NotFound")) throw error;
    }
  }

  async watch(
    kind: KindName,
    after: string,
    onChange: (change: Change) => void,
    signal: AbortSignal,
    namespace?: string,
  ) {
    let resourceVersion = after;
    const onEvent = (line: unknown) => {
      const { type, object } = quickened(watchEvent).parse(line);
      if (type === "ERROR") throw errorIn(object);
      if (type !== "BOOKMARK") onChange({ type, object: quickened(resource).parse(object) });
      resourceVersion = quickened(versioned).parse(object).metadata.resourceVersion;
    };
    const path = collectionPath(kind, namespace && encodeURIComponent(namespace));
    const timeoutSeconds = this.#watchSeconds;
    const timeoutMs = (timeoutSeconds + Math.max(2, Math.ceil(timeoutSeconds / 3))) * 1000;
    let fruitless = 0;
    try {
      while (!signal.aborted) {
        const query = {
          ...this.#selection,
          watch: true,
          allowWatchBookmarks: true,
          timeoutSeconds,
          resourceVersion,
        };
        const notBefore = performance.now() + shortWatch.ms;
        await this.#client.stream({ path, query, signal, timeoutMs }, onEvent);
        const earlyMs = notBefore - performance.now();
        fruitless = earlyMs > 0 && resourceVersion === query.resourceVersion ? fruitless + 1 : 0;
        if (fruitless >= shortWatch.inARow) {
          throw new Unreachable(`${this.#client.url} ends every watch at once`);
        }
        if (earlyMs > 0) await sleep(earlyMs, undefined, { signal });
      }
    } catch (error) {
      if (!signal.aborted) throw error;
    }
  }

  async close(): Promise<void> {
    this.#client.close();
  }
}
