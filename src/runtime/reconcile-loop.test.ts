import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { createLog } from "./log.ts";
import { ReconcileLoop } from "./reconcile-loop.ts";

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

/** A loop whose every reconcile takes a second. */
function running(concurrency, failing = () => false) {
  const started = [];
  const reconcile = async (key) => {
    started.push(key);
    await new Promise((resolve) => setTimeout(resolve, 1000));
    if (failing()) throw new Error("no");
  };
  const loop = new ReconcileLoop("test", reconcile, createLog("silent"), concurrency);
  const end = new AbortController();
  return { loop, started, end, ended: loop.run(end.signal) };
}

test("runs as many keys at once as it may, and no key twice at once", async () => {
  const { loop, started } = running(2);
  loop.mark("a");
  await vi.advanceTimersByTimeAsync(0);
  for (const key of ["a", "b", "c", "a"]) loop.mark(key);
  await vi.advanceTimersByTimeAsync(999);
  expect(started).toEqual(["a", "b"]);
  await vi.advanceTimersByTimeAsync(5000);
  expect(started).toEqual(["a", "b", "a", "c"]);
});

test("keeps the earliest of a key's delays", async () => {
  const { loop, started } = running(1);
  for (const ms of [9000, 2000, 5000]) loop.markAfter("a", ms);
  await vi.advanceTimersByTimeAsync(1999);
  expect(started).toEqual([]);
  await vi.advanceTimersByTimeAsync(20_000);
  expect(started).toEqual(["a"]);
});

test("tries a key again until it succeeds", async () => {
  const { loop, started } = running(1, () => started.length < 3);
  loop.mark("a");
  await vi.advanceTimersByTimeAsync(60_000);
  expect(started).toEqual(["a", "a", "a"]);
});

test("ends only after the work under way, and starts nothing more", async () => {
  const { loop, started, end, ended } = running(1);
  const onEnd = vi.fn();
  void ended.then(onEnd);
  for (const key of ["a", "b"]) loop.mark(key);
  await vi.advanceTimersByTimeAsync(0);
  end.abort();
  await vi.advanceTimersByTimeAsync(999);
  expect(onEnd).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(onEnd).toHaveBeenCalled();
  expect(started).toEqual(["a"]);
});
