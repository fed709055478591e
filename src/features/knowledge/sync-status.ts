import { describeProblem } from "../../core/problems.ts";
import type { SyncPlan } from "../../core/resources/datasource.ts";
import { type Condition, timestampOf } from "../../core/resources/fields.ts";
import { countOf } from "../../core/text.ts";
import type { RowSet } from "../../runtime/row-store.ts";

export type SyncState =
  | Extract<SyncPlan, { kind: "none" }>
  | Readonly<{ kind: "starting" }>
  | Readonly<{ kind: "synced"; nextAt: number; reason: string; remarks: readonly string[] }>
  | Readonly<{ kind: "failed"; nextAt: number; reason: string; cause: string }>;

/** The fields of a status that tell of these rows. Null removes one. */
export function figuresOf(state: SyncState, held: RowSet | undefined) {
  return {
    ...(held && { lastSynced: timestampOf(held.syncedAt) }),
    nextSyncTime: "nextAt" in state ? timestampOf(state.nextAt) : null,
    numberOfObjects: held?.rows.length ?? 0,
  };
}

export function readinessOf(state: SyncState, held: RowSet | undefined): Condition {
  const ready = (status: Condition["status"], reason: string, message: string) => ({
    type: "Ready",
    status,
    reason,
    message,
  });
  const count = held?.rows.length ?? 0;
  const rows = held?.metric ? `${count} series` : countOf(count, "row");
  switch (state.kind) {
    case "none":
      return ready("False", state.reason, describeProblem(state.problem));
    case "starting":
      return ready("Unknown", "Syncing", "waiting for the first answer; there are no rows yet");
    case "synced":
      return ready("True", state.reason, [`synced ${rows}`, ...state.remarks].join("; "));
    case "failed": {
      const kept = held
        ? `keeping ${rows} from ${timestampOf(held.syncedAt)}`
        : "there are no rows";
      return ready("False", state.reason, `${state.cause}; ${kept}`);
    }
  }
}
