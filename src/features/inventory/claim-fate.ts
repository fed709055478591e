import type { NovaMigration, NovaServer } from "../../adapters/openstack/nova.ts";
import { hasEnded, isBusy } from "./picture.ts";

/** What Nova said, after the claim was made. All times are by Nova's clock. */
export type Evidence = Readonly<{
  server: NovaServer | undefined;
  /** The server's newest, if the claim is for a move. */
  migration: NovaMigration | undefined;
  isMove: boolean;
  /** Nova has the server on the claimed host, and the ledger has yet to see it there. */
  isUnreported: boolean;
  claimedAt: number;
  now: number;
}>;

export type Fate =
  Readonly<{ kind: "keep" | "extend" }> | Readonly<{ kind: "release"; why: string }>;

/** Nova's times, and the header that its clock is known from, have whole seconds. */
const blurMs = 3000;
/** A host's agent gets this long to report a server that has come to rest, at its full size. */
const reportMs = 30_000;
/** A build or a migration that is older is stuck, not running. */
const longestMs = 86_400_000;

const failedStates = ["error", "failed", "cancelled", "reverted"];

export function fateOf(evidence: Evidence): Fate {
  const { server, migration, isMove, isUnreported, claimedAt, now } = evidence;
  const release = (why: string) => ({ kind: "release", why }) as const;
  if (!server || /DELETED$/.test(server.status)) return release("the server is deleted");
  if (server.updatedAt === undefined) return { kind: "keep" };
  const isRecent = (time: number) => time >= claimedAt - blurMs;
  const running: Fate = { kind: now - claimedAt < longestMs ? "extend" : "keep" };
  const hasFailed = migration && failedStates.includes(migration.status);
  if (hasFailed && isRecent(migration.updated_at ?? migration.created_at)) {
    return release(`its migration ended as ${migration.status}`);
  }
  // A resize that is `finished` only waits for its confirmation.
  const isMoving = migration && !hasEnded(migration) && migration.status !== "finished";
  if (isMoving || (isBusy(server) && server.status !== "ERROR")) return running;
  // A server that is evacuated may have been in ERROR all along.
  if (server.status === "ERROR" && (!isMove || isRecent(server.updatedAt))) {
    return release("the server is in ERROR");
  }
  if (isUnreported) return running;
  const isAtRest = now - Math.max(server.updatedAt, claimedAt) > reportMs;
  return isAtRest ? release("Nova has finished with the server") : { kind: "keep" };
}
