import { afterEach, expect, test } from "vitest";
import { cleanUp, eventually, onCleanUp } from "../../test/support/berth.ts";
import { aHypervisor } from "../../test/support/resources.ts";
import { ApiError } from "../adapters/store/api-error.ts";
import { hypervisorKind } from "../core/resources/hypervisor.ts";
import { createLog } from "./log.ts";
import { Mirror } from "./mirror.ts";

afterEach(cleanUp);

function versioned(name, resourceVersion, options = {}) {
  const object = aHypervisor(name, options);
  return { ...object, metadata: { ...object.metadata, resourceVersion } };
}

/** A mirror of a store whose lists and watch the test controls. */
async function mirrorOf(...lists) {
  const watch = {};
  const store = {
    async list() {
      const next = lists.length > 1 ? lists.shift() : lists[0];
      if (next instanceof Error) throw next;
      return { resourceVersion: "1", ...next };
    },
    watch: (_kind, _after, report) =>
      new Promise((_, fail) => Object.assign(watch, { report, fail })),
  };
  const seen = [];
  const consume = (name, object) => seen.push(object ? name : `${name} gone`);
  const mirror = new Mirror(store, hypervisorKind, consume, createLog("silent"));
  const stop = new AbortController();
  onCleanUp(() => stop.abort());
  await mirror.start(stop.signal);
  return { mirror, seen, watch };
}

const [a, b] = [versioned("a", "1"), versioned("b", "1")];

test("a delete that the watch missed is found by listing again", async () => {
  const { seen, watch } = await mirrorOf({ items: [a, b] }, { items: [b] });
  watch.fail(new ApiError("Expired", "too old"));
  await eventually(() => expect(seen).toEqual(["a", "b", "a gone"]));
});

test("a list that breaks off deletes nothing", async () => {
  const { mirror, seen, watch } = await mirrorOf(
    { items: [a, b] },
    { items: [a], cursor: "more" },
    new Error("down"),
  );
  watch.fail(new ApiError("Expired", "too old"));
  await eventually(() => mirror.status.problem === "down");
  expect(seen).toEqual(["a", "b"]);
});

test("is synced only once a list has come", async () => {
  const { mirror, seen } = await mirrorOf(new Error("down"), { items: [a] });
  expect(mirror.status).toMatchObject({ synced: true, objects: 1, problem: undefined });
  expect(seen).toEqual(["a"]);
});

test("an invalid update leaves the last valid version in place", async () => {
  const { seen, watch } = await mirrorOf({ items: [a] });
  watch.report({ type: "MODIFIED", object: versioned("a", "2", { memory: "lots" }) });
  expect(seen).toEqual(["a"]);
});
