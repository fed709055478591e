import { describe, expect, test } from "vitest";
import { type Journal, Superseded } from "../../src/adapters/journal/journal.ts";
import { scanBytes } from "../../src/adapters/journal/sql-search.ts";
import { aCloud } from "../support/cloud.ts";
import { aHypervisor } from "../support/resources.ts";

const day = 86_400_000;
let serial = 0;

/** A real decision, with the hold that it made. */
export function aRecord(workloadId: string, { memory = "1Gi", time = Date.now() } = {}) {
  const cloud = aCloud([aHypervisor("a")]);
  const { outcome, hosts, explanation, refusals } = cloud.place({
    id: workloadId,
    resources: { cpu: 1, memory },
  });
  const workload = { id: workloadId, requestId: `req-${workloadId}`, intent: "create" };
  const decision = {
    ...{ id: `decision-${++serial}`, time: new Date(time).toISOString(), domain: "nova" },
    ...{ workloadId, requestId: workload.requestId, intent: "create", pipeline: "pack" },
    ...{ mode: "claim", outcome, host: hosts[0], explanation },
    workload: { ...workload, resources: {}, cells: [], batchSize: 1, vetted: false },
  };
  const holds = [...cloud.ledger.takeChanges()].map(([key, hold]) => ({
    domain: "nova",
    key,
    hold,
  }));
  return { entries: [{ decision, refusals }], holds, id: decision.id };
}

/** What every journal does. `create` makes an empty one, and gives a way to connect to it. */
export function journalContract(name: string, create: () => Promise<() => Promise<Journal>>) {
  async function fresh() {
    const connect = await create();
    const journal = await connect();
    await journal.takeOver();
    return { journal, connect };
  }
  const idsIn = async (journal: Journal, search = {}) =>
    (await journal.search({ limit: 1000, ...search })).map(({ workloadId }) => workloadId);

  describe(`${name} as a journal`, () => {
    test("gives back a success and a refusal whole", async () => {
      const { journal } = await fresh();
      for (const record of [aRecord("fits"), aRecord("huge", { memory: "9Ti" })]) {
        await journal.commit(record);
        expect(await journal.get(record.id)).toEqual(record.entries[0]);
      }
      expect(await journal.get("absent")).toBeUndefined();
    });

    test("searches by each field, newest first", async () => {
      const { journal } = await fresh();
      const records = [aRecord("one"), aRecord("two", { memory: "9Ti" }), aRecord("three")];
      await journal.commit({ entries: records.flatMap((it) => it.entries), holds: [] });
      expect(await idsIn(journal)).toEqual(["three", "two", "one"]);
      expect(await idsIn(journal, { limit: 1 })).toEqual(["three"]);
      expect(await idsIn(journal, { before: records[1].id })).toEqual(["one"]);
      expect(await idsIn(journal, { workloadId: "two" })).toEqual(["two"]);
      expect(await idsIn(journal, { requestId: "req-one" })).toEqual(["one"]);
      expect(await idsIn(journal, { outcome: "refused" })).toEqual(["two"]);
      expect(await idsIn(journal, { host: "a", pipeline: "pack" })).toEqual(["three", "one"]);
    });

    test("searches by part of a name, and for what came after a decision", async () => {
      const { journal } = await fresh();
      const records = ["Web-1", "100%_!", "web-2"].map((id) => aRecord(id));
      await journal.commit({ entries: records.flatMap((it) => it.entries), holds: [] });
      expect(await idsIn(journal, { text: "WEB" })).toEqual(["web-2", "Web-1"]);
      for (const text of ["%", "_", "!"])
        expect(await idsIn(journal, { text })).toEqual(["100%_!"]);
      expect(await idsIn(journal, { text: "web", after: records[0].id })).toEqual(["web-2"]);
      expect(await idsIn(journal, { after: records[2].id })).toEqual([]);
      expect(await idsIn(journal, { after: "pruned" })).toHaveLength(3);
    });

    test("a scan of many stretches finds each decision once", async () => {
      const { journal } = await fresh();
      const records = Array.from({ length: 7 }, (_, at) => aRecord(`w${at}`));
      for (const { entries } of records) {
        entries[0].decision.explanation.notes.push("x".repeat(scanBytes / 2));
        await journal.commit({ entries, holds: [] });
      }
      const all = await idsIn(journal);
      expect(await idsIn(journal, { outcome: "placed" })).toEqual(all);
      const page = { outcome: "placed", before: records[6].id, limit: 4 };
      expect(await idsIn(journal, page)).toEqual(all.slice(1, 5));
    });

    test("keeps a hold, in its latest form, until it ends", async () => {
      const { journal, connect } = await fresh();
      const [first, grown, other] = [aRecord("a"), aRecord("a", { memory: "2Gi" }), aRecord("b")];
      for (const record of [first, other, grown]) await journal.commit(record);
      await journal.commit({ entries: [], holds: [{ ...other.holds[0], hold: undefined }] });
      expect(await (await connect()).holdsOf("nova")).toEqual([grown.holds[0].hold]);
      expect(await journal.holdsOf("pods")).toEqual([]);
    });

    test.each(["'; drop table holds; --", "nul\0", "\ud800", 'a"b\\c', "{1,2}", "NULL", "名前"])(
      "keeps the id %j as text",
      async (id) => {
        const { journal } = await fresh();
        const record = aRecord(id);
        await journal.commit(record);
        expect(await idsIn(journal, { workloadId: id })).toEqual([id]);
        expect(await journal.holdsOf("nova")).toMatchObject([{ workloadId: id }]);
        await journal.commit({ entries: [], holds: [{ ...record.holds[0], hold: undefined }] });
        expect(await journal.holdsOf("nova")).toEqual([]);
      },
    );

    test("commits all of a batch or none", async () => {
      const { journal } = await fresh();
      const [first, second] = [aRecord("first"), aRecord("second")];
      await journal.commit(first);
      const clashing = { entries: [...second.entries, ...first.entries], holds: second.holds };
      await expect(journal.commit(clashing)).rejects.toThrow();
      expect(await idsIn(journal)).toEqual(["first"]);
      expect(await journal.holdsOf("nova")).toHaveLength(1);
      await journal.commit(second);
      expect(await idsIn(journal)).toEqual(["second", "first"]);
    });

    test("fences a writer off once another has taken over", async () => {
      const { journal: old, connect } = await fresh();
      const before = aRecord("before");
      await old.commit(before);
      const next = await connect();
      await expect(next.commit(aRecord("early"))).rejects.toThrow(Superseded);
      await next.takeOver();
      await expect(old.commit(aRecord("late"))).rejects.toThrow(Superseded);
      const ending = { entries: [], holds: [{ ...before.holds[0], hold: undefined }] };
      await expect(old.commit(ending)).rejects.toThrow(Superseded);
      await next.commit(aRecord("after"));
      expect(await idsIn(next)).toEqual(["after", "before"]);
      expect(await next.holdsOf("nova")).toHaveLength(2);
    });

    test("prunes by age and by size, and never a hold", async () => {
      const { journal } = await fresh();
      await journal.commit(aRecord("old", { time: Date.now() - 2 * day }));
      for (const id of ["a", "b", "c"]) await journal.commit(aRecord(id));
      expect(await journal.prune({ before: Date.now() - day, maxBytes: 2 ** 30 })).toBe(1);
      expect(await idsIn(journal)).toEqual(["c", "b", "a"]);
      expect(await journal.prune({ before: 0, maxBytes: 1 })).toBe(2);
      expect(await idsIn(journal)).toEqual(["c"]);
      expect(await journal.holdsOf("nova")).toHaveLength(4);
    });
  });
}
