/** Ends one call when its time is up or its caller aborts. `end` must follow in every case. */
export class Deadline {
  readonly #caller: AbortSignal | undefined;
  readonly #followCaller = () => this.#expire(this.#caller?.reason);
  #timer: NodeJS.Timeout | undefined;
  #controller: AbortController | undefined;
  #dueAt = 0;
  #reason: Error | undefined;
  #cancel: ((reason: Error) => void) | undefined;

  // On Node 20, AbortSignal.any leaks a little for each call made under a long-lived signal.
  constructor(ms: number, caller: AbortSignal | undefined) {
    this.#caller = caller;
    if (caller?.aborted) this.#followCaller();
    caller?.addEventListener("abort", this.#followCaller);
    this.restart(ms);
  }

  /** Made only when asked for: `cancelWith` does the same, and costs far less. */
  get signal(): AbortSignal {
    this.#controller ??= new AbortController();
    if (this.#reason) this.#controller.abort(this.#reason);
    return this.#controller.signal;
  }

  /** Why the call was ended, once it has been. */
  get reason(): Error | undefined {
    return this.#reason;
  }

  get leftMs(): number {
    return this.#dueAt - performance.now();
  }

  restart(ms: number): void {
    clearTimeout(this.#timer);
    this.#dueAt = performance.now() + ms;
    this.#timer = setTimeout(() => this.#expire(new Error(`no answer in ${ms / 1000} s`)), ms);
  }

  /** Says how to end the call's present step. */
  cancelWith(cancel: (reason: Error) => void): void {
    this.#cancel = cancel;
    if (this.#reason) cancel(this.#reason);
  }

  /** Waits for work that this call cannot or must not cancel. */
  race<T>(work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      work.then(resolve, reject);
      this.cancelWith(reject);
    });
  }

  end(): void {
    clearTimeout(this.#timer);
    this.#caller?.removeEventListener("abort", this.#followCaller);
  }

  #expire(reason: unknown): void {
    this.#reason ??= reason instanceof Error ? reason : new Error(String(reason));
    this.#controller?.abort(this.#reason);
    this.#cancel?.(this.#reason);
  }
}
