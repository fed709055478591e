import type { Store } from "../../adapters/store/store.ts";
import { findCondition } from "../../core/resources/fields.ts";
import { nodeMaintenanceKind as kind } from "../../core/resources/node-maintenance.ts";
import { pause } from "../../runtime/timing.ts";
import { anObject, namespace } from "./scenery.ts";

const requestsAtOnce = 4;
const workMs = 8000;

/** A requestor that patches the hosts, a few at a time and over and over, until the signal aborts. */
export async function runPatching(store: Store, hosts: readonly string[], signal: AbortSignal) {
  const waiting = [...hosts];
  async function patch(nodeName: string) {
    const ref = { kind, namespace, name: `patch-${nodeName}` };
    const spec = {
      requestorID: "patching.example.com",
      nodeName,
      berth: { reason: "Kernel update" },
    };
    await store.create(kind, anObject(kind, ref.name, { spec }));
    // A user of the demo may cancel it at any time.
    for (
      let request = await store.get(ref);
      request && !signal.aborted;
      request = await store.get(ref)
    ) {
      const isEmpty = findCondition(kind.schema.parse(request).status, "Ready")?.status === "True";
      await pause(isEmpty ? workMs : 1000, signal);
      if (isEmpty) return store.delete(ref);
    }
  }
  async function worker() {
    for (let host = waiting.shift(); host && !signal.aborted; host = waiting.shift()) {
      await patch(host).catch(() => pause(workMs, signal));
      waiting.push(host);
    }
  }
  await Promise.all(Array.from({ length: requestsAtOnce }, worker));
}
