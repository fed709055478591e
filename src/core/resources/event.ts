import type { KindName } from "./kind.ts";
import { microTime } from "./lease.ts";

/** Kubernetes' own. Berth only writes them. */
export const eventKind: KindName = {
  apiVersion: "events.k8s.io/v1",
  kind: "Event",
  plural: "events",
  namespaced: true,
};

export type EventSubject = Readonly<{
  apiVersion: string;
  kind: string;
  metadata: Readonly<{ name: string; namespace?: string | undefined; uid?: string | undefined }>;
}>;

export type Occurrence = Readonly<{
  type: "Normal" | "Warning";
  reason: string;
  action: string;
  note: string | undefined;
  reportingController: string;
}>;

const maxNoteBytes = 1024;

function clipped(note: string): string {
  const { read } = new TextEncoder().encodeInto(note, new Uint8Array(maxNoteBytes - 3));
  return read < note.length ? `${note.slice(0, read)}…` : note;
}

/** The `serial` tells it from the subject's other Events. */
export function eventAbout(subject: EventSubject, what: Occurrence, now: number, serial: string) {
  const { apiVersion, kind, metadata } = subject;
  const { name, namespace, uid } = metadata;
  const stem = name.slice(0, 200).replace(/[.-]+$/, "");
  return {
    apiVersion: eventKind.apiVersion,
    kind: eventKind.kind,
    // Kubernetes keeps the Events of cluster-wide objects in the default namespace.
    metadata: { name: `${stem}.${serial}`, namespace: namespace ?? "default" },
    eventTime: microTime(now),
    regarding: { apiVersion, kind, name, namespace, uid },
    reportingInstance: "berth",
    ...what,
    note: what.note && clipped(what.note),
  };
}
