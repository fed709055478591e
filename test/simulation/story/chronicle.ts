import { readyOf } from "../../support/maintenance.ts";
import type { World } from "../world/world.ts";

/** Puts what is written to the store and the journal into the trace. */
export function keepChronicle({ journal, store, trace }: World): void {
  store.listeners.add(({ type, object }) => {
    const { kind, metadata, spec, status } = object;
    if (kind === "Lease") return;
    const { reason, message } = readyOf(object) ?? {};
    if (reason) trace.count(`${kind} ${reason}`);
    trace.tell(() => {
      const guests = status?.instances?.map(({ id }) => id).join(" ");
      const service = kind === "Hypervisor" && status?.conditions?.[0].reason;
      const seat = kind === "Reservation" && `on ${status?.host} for ${spec.targetHost}`;
      const parts = [type, kind, metadata.name, service, guests, seat, reason, message];
      return `store: ${parts.filter(Boolean).join(" ")}`;
    });
  });

  journal.listeners.add(({ entries, holds }) => {
    for (const { intent, outcome, workloadId, host, claim, explanation } of entries.map(
      (it) => it.decision,
    )) {
      trace.note(`${intent} ${outcome}`, `${workloadId} ${host ?? ""} ${claim?.state ?? ""}`);
      if (claim?.state === "kept") trace.count("repeated request");
      if (claim?.slots) trace.count("claim in a slot");
      for (const { code } of explanation.reasons) trace.count(`host refused as ${code}`);
    }
    for (const { key, hold, before } of holds) {
      if (hold?.subject === "slot" && !before) trace.count("slot move");
      if (hold?.isCancelled && !before?.isCancelled) trace.count("move cancelled under way");
      if (hold?.after?.length && !before) trace.count("move that waits for another");
      trace.tell(() => `journal: ${key} ${hold ? describeHold(hold) : "ends"}`);
    }
  });
}

function describeHold({ host, source, owner, slots, after, progress, ...hold }) {
  const flags = ["isPaused", "startedAt", "isCancelled"].filter((it) => hold[it]);
  const parts = [source && `from ${source}`, `on ${host}`, owner, slots?.join(), ...flags];
  parts.push(after?.length && `after ${after}`, progress && JSON.stringify(progress));
  return parts.filter(Boolean).join(" ");
}
