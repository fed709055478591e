import { EventEmitter, once } from "node:events";
import { z } from "zod";
import { ApiClient, Unreachable } from "../../../adapters/kubernetes/client.ts";
import { inlineLogin } from "../../../adapters/kubernetes/login.ts";
import { RemoteStore, type Selection } from "../../../adapters/kubernetes/remote-store.ts";
import { hasReason } from "../../../adapters/store/api-error.ts";
import { keyOf, type Store } from "../../../adapters/store/store.ts";
import { sameJson } from "../../../core/json.ts";
import { messageOf } from "../../../core/problems.ts";
import { nodeKind } from "../../../core/resources/node.ts";
import { secretKind } from "../../../core/resources/secret.ts";
import type { Log } from "../../../runtime/log.ts";
import type { Feed, Source } from "../../../runtime/mirror.ts";
import { pause } from "../../../runtime/timing.ts";
import { architectureLabel } from "./node-object.ts";
import type { Settings } from "./settings.ts";

/** A link whose probes fail, but not yet for long, is `doubtful` if it has been up, and else `new`. */
export type Reach = Readonly<
  { state: "up" } | { state: "new" | "doubtful" | "down"; problem: string }
>;

/** So many heartbeats without a good probe are an outage. */
const patience = 3;

const withKubeconfig = z.object({ data: z.object({ kubeconfig: z.string() }) });

/** The connection to the remote cluster. It follows the kubeconfig, and knows whether it works. */
export class RemoteLink {
  readonly #settings: Settings;
  readonly #local: Pick<Store, "get">;
  readonly #log: Log;
  readonly #probes = new EventEmitter().setMaxListeners(0);
  #open: Readonly<{ kubeconfig: string; client: ApiClient; store: RemoteStore }> | undefined;
  #reach: Reach = { state: "new", problem: "the remote cluster has not been probed yet" };
  #architecture: string | undefined;

  constructor(settings: Settings, local: Pick<Store, "get">, log: Log) {
    this.#settings = settings;
    this.#local = local;
    this.#log = log;
  }

  get reach(): Reach {
    return this.#reach;
  }

  /** That of most remote nodes. It is known once the link has been up. */
  get architecture(): string | undefined {
    return this.#architecture;
  }

  /** Not to be kept, since another kubeconfig brings another. */
  get store(): RemoteStore {
    if (!this.#open) throw new Unreachable("there is no connection to the remote cluster");
    return this.#open.store;
  }

  /** For a mirror, which outlives any one connection. */
  source(selection: Selection = {}): Source {
    return {
      list: (...args) => this.store.where(selection).list(...args),
      watch: (...args) => this.store.where(selection).watch(...args),
    };
  }

  async whenUp(signal: AbortSignal): Promise<void> {
    while (this.#reach.state !== "up") await once(this.#probes, "probed", { signal });
  }

  /** Starts the feeds once it has a connection. The link is up only while they follow the remote. */
  async run(feeds: readonly Feed[], onProbe: (before: Reach) => void, signal: AbortSignal) {
    const heartbeatMs = this.#settings.heartbeatSeconds * 1000;
    const unstarted = [...feeds];
    let lastGoodAt = performance.now();
    signal.addEventListener("abort", () => this.#close(), { once: true });
    while (!signal.aborted) {
      const before = this.#reach;
      try {
        const timeoutMs = Math.max(heartbeatMs / 2, 2000);
        await this.#probe(timeoutMs, signal);
        for (const feed of unstarted.splice(0)) void feed.start(signal);
        await following(feeds, timeoutMs);
        lastGoodAt = performance.now();
        this.#reach = { state: "up" };
      } catch (error) {
        const isOut = performance.now() - lastGoodAt >= patience * heartbeatMs;
        const state = before.state === "up" ? "doubtful" : isOut ? "down" : before.state;
        this.#reach = { state, problem: messageOf(error) };
        // A watch on a dead connection would take most of a minute to notice.
        if (state === "down" && error instanceof Unreachable) this.#close();
      }
      if (signal.aborted) return;
      this.#tell(before);
      onProbe(before);
      await pause(this.#reach.state === "up" ? heartbeatMs : Math.min(heartbeatMs, 1000), signal);
    }
  }

  #tell(before: Reach): void {
    this.#probes.emit("probed");
    const reach = this.#reach;
    if (reach.state === "up") {
      if (before.state !== "up") this.#log.info("the remote cluster answers");
    } else if (!sameJson(reach, before)) {
      const what = reach.state === "down" ? "the remote cluster is out of reach" : "a probe failed";
      this.#log.warn({ cause: reach.problem }, what);
    }
  }

  /** A list, unlike `/livez`, also fails when the login or the remote's database does. */
  async #probe(timeoutMs: number, signal: AbortSignal): Promise<void> {
    const client = await this.#connect(signal);
    await client.json({ path: "/api/v1/namespaces", query: { limit: 1 }, timeoutMs });
    this.#architecture ??= await architectureOf(client);
  }

  async #connect(signal: AbortSignal): Promise<ApiClient> {
    const { tenantNamespace: namespace, foreignKubeconfigSecretName: name } = this.#settings;
    const where = `the Secret ${keyOf({ namespace, name })}`;
    const secret = await this.#local.get({ kind: secretKind, namespace, name }).catch((error) => {
      if (!this.#open) throw error;
    });
    signal.throwIfAborted();
    const encoded = withKubeconfig.safeParse(secret).data?.data.kubeconfig;
    // A Secret that is deleted with its VirtualNode must not strand the clearing of the remote.
    const kubeconfig = encoded ?? this.#open?.kubeconfig;
    if (!kubeconfig) throw new Error(`${where} ${secret ? "has no key kubeconfig" : "is missing"}`);
    if (this.#open?.kubeconfig === kubeconfig) return this.#open.client;
    const { endpoint } = inlineLogin(Buffer.from(kubeconfig, "base64").toString(), where);
    this.#close();
    const client = new ApiClient(endpoint);
    this.#open = { kubeconfig, client, store: new RemoteStore(client) };
    return client;
  }

  /** Ends every call that is under way. */
  #close(): void {
    this.#open?.client.close();
    this.#open = undefined;
  }
}

async function following(feeds: readonly Feed[], timeoutMs: number): Promise<void> {
  await Promise.all(feeds.map((feed) => feed.synced(AbortSignal.timeout(Math.ceil(timeoutMs)))));
  const lost = feeds.find(({ status }) => status.problem || !status.synced)?.status;
  if (lost) throw new Error(`the remote's ${lost.kind}s: ${lost.problem ?? "still being listed"}`);
}

/** Without the right to see nodes, that of the API server stands in. */
async function architectureOf(client: ApiClient): Promise<string> {
  const page = await new RemoteStore(client).list(nodeKind, { limit: 50 }).catch((error) => {
    if (!hasReason(error, "Forbidden")) throw error;
  });
  const all = page?.items.flatMap(({ metadata }) => metadata.labels?.[architectureLabel] ?? []);
  const countOf = (name: string) => all?.filter((it) => it === name).length ?? 0;
  const [commonest] = all?.toSorted((a, b) => countOf(b) - countOf(a)) ?? [];
  if (commonest) return commonest;
  const version = z.object({ platform: z.string() }).parse(await client.json({ path: "/version" }));
  return version.platform.replace(/^.*\//, "");
}
