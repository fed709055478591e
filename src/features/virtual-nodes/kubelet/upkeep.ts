import type { Log } from "../../../runtime/log.ts";
import type { Consumer } from "../../../runtime/mirror.ts";
import { ReconcileLoop } from "../../../runtime/reconcile-loop.ts";

/** Brings one remote object in step. It gives nothing if the object is not wanted. */
type Pass<T> = (key: string) => Promise<T | undefined>;

/**
 * Reconciles what pods depend on. A pod can wait for the outcome, and a thousand pods that wait
 * for one object cause one pass. Passes over one key never overlap.
 */
export class Upkeep<T> {
  readonly #pass: Pass<T>;
  readonly #loop: ReconcileLoop;
  /** The passes that began after their key was last touched. */
  readonly #current = new Map<string, Promise<T | undefined>>();
  readonly #underWay = new Map<string, Promise<unknown>>();

  constructor(name: string, pass: Pass<T>, whenReachable: () => Promise<void>, log: Log) {
    this.#pass = pass;
    const reconcile = (key: string) => whenReachable().then(() => this.outcome(key));
    this.#loop = new ReconcileLoop(name, reconcile, log, 8);
  }

  touch(key: string): void {
    this.#current.delete(key);
    this.#loop.mark(key);
  }

  /** Touches the wanted objects of a local namespace, with which each key begins. */
  touchWithin(namespace: string): void {
    for (const key of this.#current.keys()) if (key.startsWith(`${namespace}/`)) this.touch(key);
  }

  /** A mirror's consumer, which touches the key of each object that changes or goes. */
  follower<O>(keyOf: (object: O) => string | undefined): Consumer<O> {
    const keys = new Map<string, string | undefined>();
    return (name, object) => {
      const key = object === undefined ? keys.get(name) : keyOf(object);
      if (object === undefined) keys.delete(name);
      else keys.set(name, key);
      if (key) this.touch(key);
    };
  }

  outcome(key: string): Promise<T | undefined> {
    const known = this.#current.get(key);
    if (known) return known;
    const pass = Promise.resolve(this.#underWay.get(key)).then(() => this.#pass(key));
    const over = pass
      .catch(() => undefined)
      .then((outcome) => {
        if (this.#underWay.get(key) === over) this.#underWay.delete(key);
        if (outcome === undefined && this.#current.get(key) === pass) this.#current.delete(key);
      });
    this.#current.set(key, pass);
    this.#underWay.set(key, over);
    return pass;
  }

  /** Resolves when the passes that are under way have ended. */
  async settled(): Promise<void> {
    await Promise.all(this.#underWay.values());
  }

  run(signal: AbortSignal): Promise<void> {
    return this.#loop.run(signal);
  }
}
