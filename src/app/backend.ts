import type { Journal } from "../adapters/journal/journal.ts";
import { openSqliteJournal } from "../adapters/journal/sqlite-journal.ts";
import { ApiClient } from "../adapters/kubernetes/client.ts";
import { RemoteStore } from "../adapters/kubernetes/remote-store.ts";
import { type DataFolder, lockDataFolder } from "../adapters/sqlite/data-folder.ts";
import { inMemory } from "../adapters/sqlite/database.ts";
import { SqliteStore } from "../adapters/store/sqlite-store.ts";
import type { Store } from "../adapters/store/store.ts";
import { readOnly, withKindIn } from "../adapters/store/store-views.ts";
import { leaseKind } from "../core/resources/lease.ts";
import type { Cleanup } from "../runtime/cleanup.ts";
import { clusterLogin } from "../runtime/cli/cluster-login.ts";
import type { Settings } from "./settings/schema.ts";

/** Where a server keeps its state. */
export type Backend = Readonly<{
  mode: "embedded" | "kubernetes" | "observing";
  store: Store;
  /** The same store with what only Kubernetes offers, if it is a cluster that Berth may write to. */
  cluster: RemoteStore | undefined;
  journal: Journal;
  namespace: string;
  /** Where replicas hold their election, if there can be several. */
  ballotBox: Store | undefined;
}>;

export async function openBackend(settings: Settings, cleanup: Cleanup): Promise<Backend> {
  const closing = <T extends { close(): unknown }>(opened: T) => {
    cleanup.add(() => opened.close());
    return opened;
  };
  // A replica with a cluster and PostgreSQL needs no disk.
  let locked: DataFolder | undefined;
  const folder = () => (locked ??= closing(lockDataFolder(settings.data)));

  const login = clusterLogin(settings);
  const journal = closing(
    settings.journal
      ? (await import("../adapters/journal/postgres-journal.ts")).openPostgresJournal(
          settings.journal,
        )
      : openSqliteJournal(folder().journalPath),
  );
  const namespace = settings.namespace ?? login?.namespace ?? "default";
  const common = { journal, namespace, cluster: undefined, ballotBox: undefined };
  if (!login) {
    const durable = new SqliteStore(folder().storePath);
    // Heartbeats would be most of the writes, and mean nothing after a restart.
    const store = closing(withKindIn(new SqliteStore(inMemory), leaseKind, durable));
    return { ...common, mode: "embedded", store };
  }
  const connect = (timeoutMs: number) =>
    closing(new RemoteStore(new ApiClient({ ...login.endpoint, timeoutMs })));
  const store = connect(30_000);
  if (settings.observe) {
    const why = "this server runs with --observe, and writes nothing to the cluster";
    return { ...common, mode: "observing", store: readOnly(store, why) };
  }
  const ballotBox = connect(settings.leaseSeconds * 300);
  return { ...common, mode: "kubernetes", store, cluster: store, ballotBox };
}
