import { keyOf, type Store } from "../../adapters/store/store.ts";
import { messageOf } from "../../core/problems.ts";
import { eventKind, type Occurrence } from "../../core/resources/event.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { newEvent } from "../../runtime/events.ts";
import type { Log } from "../../runtime/log.ts";
import type { Subject } from "./trade.ts";

/** The journal is the record, so an API server that cannot keep up loses Events, and no more. */
const maxWaiting = 20_000;

/** Writes the two Events of a scheduler, in kube-scheduler's words. */
export class EventOutbox {
  readonly #store: Store;
  readonly #log: Log;
  readonly #isBusy: () => boolean;
  readonly #term: AbortSignal;
  readonly #waiting = new Set<Resource>();
  #underWay = 0;
  #isFailing = false;

  /** While `isBusy`, Events go out one at a time, and leave the API server to the bindings. */
  constructor(store: Store, log: Log, isBusy: () => boolean, term: AbortSignal) {
    this.#store = store;
    this.#log = log;
    this.#isBusy = isBusy;
    this.#term = term;
  }

  bound(subject: Subject, host: string): void {
    const note = `Successfully assigned ${keyOf(subject.metadata)} to ${host}`;
    this.#announce(subject, { type: "Normal", reason: "Scheduled", action: "Binding", note });
  }

  unbound(subject: Subject, note: string): void {
    const what = { reason: "FailedScheduling", action: "Scheduling", note };
    this.#announce(subject, { type: "Warning", ...what });
  }

  #announce(subject: Subject, what: Omit<Occurrence, "reportingController">): void {
    if (this.#waiting.size >= maxWaiting) return;
    this.#waiting.add(newEvent(subject, { ...what, reportingController: "berth" }));
    this.#send();
  }

  #send(): void {
    for (const event of this.#waiting) {
      if (this.#term.aborted || this.#underWay >= (this.#isBusy() ? 1 : 16)) return;
      this.#waiting.delete(event);
      this.#underWay++;
      void this.#write(event);
    }
  }

  async #write(event: Resource): Promise<void> {
    try {
      await this.#store.create(eventKind, event);
      this.#isFailing = false;
    } catch (error) {
      if (!this.#isFailing) this.#log.warn({ cause: messageOf(error) }, "cannot write an Event");
      this.#isFailing = true;
    }
    this.#underWay--;
    this.#send();
  }
}
