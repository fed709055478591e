import crypto from "node:crypto";
import { syncBuiltinESMExports } from "node:module";
import timers from "node:timers/promises";
import { Transport } from "../../../src/adapters/openstack/transport.ts";
import { seeded } from "../../../src/core/random.ts";
import type { Clock } from "./clock.ts";

export const epoch = Date.parse("2030-01-01T00:00:00Z");

type Parts = Readonly<{
  clock: Clock;
  seed: number;
  /** What each look at the monotonic clock costs, so that long work has to let others in. */
  workMs: number;
  send: Transport["send"];
}>;

/** Puts time, chance and the way to OpenStack under the simulation. Returns how to undo that. */
export function takeOverGlobals({ clock, seed, workMs, send }: Parts): () => void {
  const random = seeded(~seed);
  const hex = () =>
    Math.floor(random() * 2 ** 32)
      .toString(16)
      .padStart(8, "0");

  const sleep = (ms: number, value?: unknown, { signal }: { signal?: AbortSignal } = {}) =>
    new Promise((resolve, reject) => {
      signal?.throwIfAborted();
      const abort = () => reject(signal.reason);
      signal?.addEventListener("abort", abort);
      clock.after(Math.max(ms, clock.shortestPauseMs), () => {
        signal?.removeEventListener("abort", abort);
        resolve(value);
      });
    });

  function timeout(ms: number) {
    const controller = new AbortController();
    clock.after(ms, () => controller.abort(new Error("the time is up")));
    return controller.signal;
  }

  /** Node keeps the real one alive while it has a listener, and the whole run with it. */
  function any(signals: AbortSignal[]) {
    const controller = new AbortController();
    for (const signal of signals) {
      if (signal.aborted) controller.abort(signal.reason);
      signal.addEventListener("abort", () => controller.abort(signal.reason));
    }
    return controller.signal;
  }

  const replacements = [
    [globalThis, "setTimeout", (work, ms = 0) => clock.after(Math.max(ms, 1), work)],
    [globalThis, "clearTimeout", (timer) => clock.cancel(timer)],
    [timers, "setTimeout", sleep],
    [timers, "setImmediate", () => clock.sleep(workMs)],
    [AbortSignal, "timeout", timeout],
    [AbortSignal, "any", any],
    [Date, "now", () => epoch + Math.floor(clock.now)],
    [performance, "now", () => (clock.now += workMs)],
    [Math, "random", random],
    [crypto, "randomUUID", () => `${hex()}-0000-4000-8000-0000${hex()}`],
    [Transport.prototype, "send", send],
  ] as const;

  const originals = replacements.map(([owner, name]) => [owner, name, owner[name]] as const);
  const put = (values) => {
    for (const [owner, name, value] of values) owner[name] = value;
    syncBuiltinESMExports();
  };
  put(replacements);
  return () => put(originals);
}
