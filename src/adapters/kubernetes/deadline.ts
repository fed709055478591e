/** Ends one call when its time is up or its caller aborts. `end` must follow in every case. */
export class Deadline {
  readonly #controller = new AbortController();
  readonly #caller: AbortSignal | undefined;
  readonly #followCaller = () => this.#controller.abort(this.#caller?.reason);
  #timer: NodeJS.Timeout | undefined;
  #dueAt = 0;

  // On Node 20, AbortSignal.any leaks a little for each call made under a long-lived signal.
  constructor(ms: number, caller: AbortSignal | undefined) {
    this.#caller = caller;
    if (caller?.aborted) this.#followCaller();
    caller?.addEventListener("abort", this.#followCaller);
    this.restart(ms);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  get leftMs(): number {
    return this.#dueAt - performance.now();
  }

  restart(ms: number): void {
    clearTimeout(this.#timer);
    this.#dueAt = performance.now() + ms;
    const expire = () => this.#controller.abort(new Error(`no answer in ${ms / 1000} s`));
    this.#timer = setTimeout(expire, ms);
  }

  /** Waits for work that others share, and that this call therefore must not cancel. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      work.then(resolve, reject);
      this.signal.throwIfAborted();
      this.signal.addEventListener("abort", () => reject(this.signal.reason));
    });
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#caller?.removeEventListener("abort", this.#followCaller);
  }
}
