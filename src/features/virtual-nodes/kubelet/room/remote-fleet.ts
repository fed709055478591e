import { hasReason } from "../../../../adapters/store/api-error.ts";
import { NodeBook } from "../../../../core/domains/pods/node-book.ts";
import type { NodeFacts, NodeHost } from "../../../../core/domains/pods/pod.ts";
import type { RoomReport } from "../../../../core/domains/pods/remote/room-report.ts";
import { Ledger } from "../../../../core/ledger/ledger.ts";
import type { KindName } from "../../../../core/resources/kind.ts";
import { nodeKind } from "../../../../core/resources/node.ts";
import { type Pod, podKind } from "../../../../core/resources/pod.ts";
import type { Log } from "../../../../runtime/log.ts";
import { type Feed, Mirror, type Source } from "../../../../runtime/mirror.ts";

type Parts = Readonly<{
  nodes: Source;
  /** Those that have not finished. */
  pods: Source;
  /** For a copy that this virtual node made: the uid of the local pod. */
  originOf(pod: Pod): string | undefined;
  onChange(): void;
  log: Log;
}>;

/** The remote's nodes with everybody's pods on them, in a ledger like the scheduler's own. */
export class RemoteFleet {
  readonly #ledger = new Ledger<NodeFacts>(0);
  readonly #feeds: readonly Feed[];
  readonly #denied = new Set<string>();
  readonly #judged = new Map<string, string>();

  constructor({ nodes, pods, originOf, onChange, log }: Parts) {
    const book = new NodeBook(this.#ledger);
    const onPod = (key: string, pod: Pod | undefined) => {
      book.setPod(key, pod);
      const origin = pod && isJudged(pod) ? originOf(pod) : undefined;
      if (origin) this.#judged.set(key, origin);
      else this.#judged.delete(key);
      onChange();
    };
    this.#feeds = [
      new Mirror(this.#noting(nodes), nodeKind, (...it) => book.setNode(...it) && onChange(), log),
      new Mirror(this.#noting(pods), podKind, onPod, log),
    ];
  }

  /** One after the other, since the pods are of no use to a login that may not see the nodes. */
  async follow(signal: AbortSignal): Promise<void> {
    for (const feed of this.#feeds) if (!signal.aborted) await feed.start(signal);
  }

  get nodes(): readonly NodeHost[] {
    return this.#ledger.hosts;
  }

  /** The uids of the local pods whose copies the remote scheduler has seated, or turned down. */
  get judged(): ReadonlySet<string> {
    return new Set(this.#judged.values());
  }

  /** Why the nodes cannot be relied on, if they cannot. */
  get doubt(): RoomReport | undefined {
    const [denied] = this.#denied;
    if (denied) return { state: "unknown", why: `the kubeconfig may not ${denied} over there` };
    const behind = this.#feeds.find((it) => it.lostMs > 0 || !it.status.synced);
    const cause = behind?.status.problem ?? "still being listed";
    return behind && { state: "pending", why: `the remote's ${behind.kind.plural}: ${cause}` };
  }

  /** Tells a missing permission, which may be meant, from a fault, which will pass. */
  #noting(source: Source): Source {
    const attempt = async <T>(verb: string, kind: KindName, work: Promise<T>) => {
      const right = `${verb} ${kind.plural}`;
      const result = await work.catch((error: unknown) => {
        if (hasReason(error, "Forbidden")) this.#denied.add(right);
        throw error;
      });
      this.#denied.delete(right);
      return result;
    };
    return {
      list: (kind, options) => attempt("list", kind, source.list(kind, options)),
      watch: (kind, version, onChange, signal) => {
        const heard: typeof onChange = (change) => {
          this.#denied.delete(`watch ${kind.plural}`);
          onChange(change);
        };
        return attempt("watch", kind, source.watch(kind, version, heard, signal));
      },
    };
  }
}

function isJudged({ spec, status }: Pod): boolean {
  const isRefused = status?.conditions?.some(
    (it) => it.type === "PodScheduled" && it.status === "False",
  );
  return Boolean(spec.nodeName || isRefused);
}
