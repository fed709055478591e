import { randomUUID } from "node:crypto";
import { keyOf, type Store } from "../adapters/store/store.ts";
import { messageOf } from "../core/problems.ts";
import {
  type EventSubject,
  eventAbout,
  eventKind,
  type Occurrence,
} from "../core/resources/event.ts";
import type { Log } from "./log.ts";

/** A Kubernetes Event about what has happened just now. */
export const newEvent = (subject: EventSubject, what: Occurrence) =>
  eventAbout(subject, what, Date.now(), randomUUID().slice(0, 8));

/** Never fails, and never tries again: an Event only informs, so no work may depend on it. */
export async function writeEvent(
  cluster: Store,
  subject: EventSubject,
  what: Occurrence,
  log: Log,
): Promise<void> {
  try {
    await cluster.create(eventKind, newEvent(subject, what));
  } catch (error) {
    const about = `${subject.kind} ${keyOf(subject.metadata)}`;
    log.warn({ about, reason: what.reason, cause: messageOf(error) }, "cannot write an Event");
  }
}
