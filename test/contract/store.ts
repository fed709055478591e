import { describe, expect, test } from "vitest";
import { pagesOf, type Store } from "../../src/adapters/store/store.ts";
import { hypervisorKind as kind } from "../../src/core/resources/hypervisor.ts";
import { secretKind } from "../../src/core/resources/secret.ts";
import { eventually } from "../support/berth.ts";
import { aHypervisor } from "../support/resources.ts";

const refusal = (reason: string) => expect.objectContaining({ reason });

/** What every store does. The store may hold other objects, and is shared by these tests. */
export function storeContract(name: string, open: () => Store) {
  let serial = 0;
  async function fresh(metadata = {}) {
    const store = open();
    const wanted = aHypervisor(`contract-${++serial}`, { spec: { customTraits: ["A"] } });
    Object.assign(wanted.metadata, metadata);
    const object = await store.create(kind, wanted);
    return { store, object, ref: { kind, name: object.metadata.name } };
  }

  describe(`${name} as a store`, () => {
    test("creates an object with an identity, and without its status", async () => {
      const { store, object, ref } = await fresh();
      expect(object.metadata).toMatchObject({ uid: expect.any(String), generation: 1 });
      expect(object.metadata.creationTimestamp).toMatch(/^\d{4}-.*:\d\dZ$/);
      expect(object.status).toBeUndefined();
      expect(await store.get(ref)).toEqual(object);
    });

    test("refuses a name that is taken", async () => {
      const { store, ref } = await fresh();
      const again = store.create(kind, aHypervisor(ref.name));
      await expect(again).rejects.toEqual(refusal("AlreadyExists"));
    });

    test("knows nothing of an absent object", async () => {
      const [store, ref] = [open(), { kind, name: "absent" }];
      expect(await store.get(ref)).toBeUndefined();
      await expect(store.patch(ref, {})).rejects.toEqual(refusal("NotFound"));
      await expect(store.delete(ref)).rejects.toEqual(refusal("NotFound"));
    });

    test("writes the status apart from the rest, and counts generations of the spec", async () => {
      const { store, ref } = await fresh();
      const both = (trait) => ({ spec: { customTraits: [trait] }, status: { traits: [trait] } });
      expect(await store.patch(ref, both("B"), "status")).toMatchObject({
        metadata: { generation: 1 },
        spec: { customTraits: ["A"] },
        status: { traits: ["B"] },
      });
      expect(await store.patch(ref, both("C"))).toMatchObject({
        metadata: { generation: 2 },
        spec: { customTraits: ["C"] },
        status: { traits: ["B"] },
      });
      const labelled = await store.patch(ref, { metadata: { labels: { a: "b" } } });
      expect(labelled.metadata.generation).toBe(2);
    });

    test("merges maps, replaces lists and removes on null", async () => {
      const { store, ref } = await fresh({ labels: { keep: "1", drop: "2" } });
      const { metadata, spec } = await store.patch(ref, {
        metadata: { labels: { drop: null, add: "3" } },
        spec: { customTraits: ["B"] },
      });
      expect([metadata.labels, spec.customTraits]).toEqual([{ keep: "1", add: "3" }, ["B"]]);
    });

    test("keeps fields that Berth does not model", async () => {
      const { store, ref } = await fresh();
      await store.patch(ref, { spec: { ofAPeer: { deep: [1] } } });
      await store.patch(ref, { status: { capabilities: { ofAPeer: "x" } } }, "status");
      expect(await store.get(ref)).toMatchObject({
        spec: { ofAPeer: { deep: [1] } },
        status: { capabilities: { ofAPeer: "x" } },
      });
    });

    test("keeps the version when a write changes nothing", async () => {
      const { store, object } = await fresh();
      const again = await store.replace(kind, object);
      expect(again.metadata.resourceVersion).toBe(object.metadata.resourceVersion);
    });

    test("refuses every kind of write from an old version", async () => {
      const { store, object, ref } = await fresh();
      const { resourceVersion } = object.metadata;
      await store.patch(ref, { spec: { customTraits: ["B"] } });
      for (const write of [
        () => store.replace(kind, object),
        () => store.replace(kind, { ...object, status: { traits: ["C"] } }, "status"),
        () => store.patch(ref, { metadata: { resourceVersion }, spec: { customTraits: ["C"] } }),
        () => store.delete(ref, resourceVersion),
      ]) {
        await expect(write()).rejects.toEqual(refusal("Conflict"));
      }
    });

    test("lets one of several racing writers win", async () => {
      const { store, object } = await fresh();
      const writes = ["B", "C", "D"].map((trait) =>
        store.replace(kind, { ...object, spec: { customTraits: [trait] } }),
      );
      const outcomes = (await Promise.allSettled(writes)).map(({ status }) => status);
      expect(outcomes.sort()).toEqual(["fulfilled", "rejected", "rejected"]);
    });

    test("only marks an object for as long as it has a finalizer", async () => {
      const { store, ref } = await fresh({ finalizers: ["example.com/wait"] });
      await store.delete(ref);
      expect((await store.get(ref))?.metadata.deletionTimestamp).toBeDefined();
      await store.patch(ref, { metadata: { finalizers: null } });
      expect(await store.get(ref)).toBeUndefined();
    });

    test("lists in pages, in the order of names, each object once", async () => {
      const { store } = await fresh();
      await Promise.all([fresh(), fresh()]);
      const pages = [];
      for await (const { items } of pagesOf(store, kind, { limit: 2 })) pages.push(items);
      const names = pages.flat().map(({ metadata }) => metadata.name);
      expect(pages[0]).toHaveLength(2);
      expect(names).toEqual([...new Set(names)].sort());
      expect(names).toHaveLength((await store.list(kind)).items.length);
    });

    test("keeps namespaces apart", async () => {
      const store = open();
      for (const namespace of ["default", "kube-public"]) {
        const metadata = { name: "twin", namespace };
        await store.create(secretKind, { apiVersion: "v1", kind: "Secret", metadata });
      }
      await store.delete({ kind: secretKind, name: "twin", namespace: "default" });
      const namespacesOf = async (options) =>
        (await store.list(secretKind, options)).items
          .filter(({ metadata }) => metadata.name === "twin")
          .map(({ metadata }) => metadata.namespace);
      expect(await namespacesOf({ namespace: "default" })).toEqual([]);
      expect(await namespacesOf({})).toEqual(["kube-public"]);
    });

    test("a watch from a list misses nothing, even what came before it began", async () => {
      const { resourceVersion } = await open().list(kind);
      const { store, ref } = await fresh();
      const stop = new AbortController();
      const seen = [];
      const onChange = ({ type, object }) => seen.push(`${type} ${object.metadata.name}`);
      const watching = store.watch(kind, resourceVersion, onChange, stop.signal);
      await store.patch(ref, { status: { traits: ["B"] } }, "status");
      await store.delete(ref);
      await eventually(() => seen.length >= 3);
      stop.abort();
      await watching;
      expect(seen).toEqual(["ADDED", "MODIFIED", "DELETED"].map((type) => `${type} ${ref.name}`));
    });
  });
}
