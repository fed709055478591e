/** A process on the virtual machine. Killing it drops its timers, so it never runs again. */
export type Actor = { readonly name: string; isDead?: boolean; frozenUntil?: number };

class Timer {
  at = 0;
  serial = 0;
  readonly actor: Actor;
  work: (() => unknown) | undefined;

  constructor(actor: Actor, work: () => unknown) {
    this.actor = actor;
    this.work = work;
  }

  unref() {
    return this;
  }
}

const isBefore = (a: Timer, b: Timer) => a.at < b.at || (a.at === b.at && a.serial < b.serial);

const realImmediate = setImmediate;

/**
 * Virtual time. Each timer runs with all the promise jobs that follow from it, and then the next.
 * Actors reach each other only through timers, so whatever runs belongs to the last timer's actor.
 */
export class Clock {
  /** Milliseconds since the start. */
  now = 0;
  /** All that is not Berth: the store, the journal, the cloud and its users. */
  readonly world: Actor = { name: "world" };
  actor = this.world;
  /** No `pause` is shorter. A timer may always be late, and fewer idle ticks make a run quick. */
  shortestPauseMs = 0;
  readonly #heap: Timer[] = [];
  #serial = 0;

  after(ms: number, work: () => unknown, actor = this.actor): Timer {
    const timer = new Timer(actor, work);
    this.#push(timer, this.now + Math.max(ms, 0));
    return timer;
  }

  cancel(timer: Timer | undefined): void {
    if (timer) timer.work = undefined;
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Goes on for as long as `proceeds`, which is asked after each timer, says so. */
  run(proceeds: () => boolean): Promise<void> {
    return new Promise((resolve, reject) => {
      const step = () => {
        try {
          if (!proceeds() || !this.#fire()) return resolve();
          realImmediate(step);
        } catch (error) {
          reject(error);
        }
      };
      realImmediate(step);
    });
  }

  #fire(): boolean {
    for (let timer = this.#pop(); timer; timer = this.#pop()) {
      const { actor, work, at } = timer;
      if (!work || actor.isDead) continue;
      if (at < (actor.frozenUntil ?? 0)) {
        this.#push(timer, actor.frozenUntil);
        continue;
      }
      this.now = Math.max(this.now, at);
      this.actor = actor;
      work();
      return true;
    }
    return false;
  }

  #push(timer: Timer, at: number): void {
    timer.at = at;
    timer.serial = this.#serial++;
    const heap = this.#heap;
    let place = heap.length;
    for (; place > 0 && isBefore(timer, heap[(place - 1) >> 1]); place = (place - 1) >> 1) {
      heap[place] = heap[(place - 1) >> 1];
    }
    heap[place] = timer;
  }

  #pop(): Timer | undefined {
    const heap = this.#heap;
    const [first, last] = [heap[0], heap.pop()];
    if (first === last) return first;
    let place = 0;
    for (let child = 1; child < heap.length; child = 2 * place + 1) {
      if (child + 1 < heap.length && isBefore(heap[child + 1], heap[child])) child++;
      if (!isBefore(heap[child], last)) break;
      heap[place] = heap[child];
      place = child;
    }
    heap[place] = last;
    return first;
  }
}
