import { expect, test } from "vitest";
import { aPool } from "../../../test/support/storage.ts";
import { cinderPoolRow } from "../../adapters/openstack/rows.ts";
import { cinder, cinderPool } from "../../core/domains/storage/cinder.ts";
import { PoolBook } from "../../core/domains/storage/pool-book.ts";
import { Ledger } from "../../core/ledger/ledger.ts";
import { RowStore } from "../../runtime/row-store.ts";
import { PoolWatch } from "./pool-watch.ts";

const table = "openstack_cinder_storage_pools";

test("the freshest Datasource speaks for a pool, old figures refuse no call, and a term's end clears all", async () => {
  const [ledger, rows, term] = [new Ledger(0), new RowStore(), new AbortController()];
  const book = new PoolBook(ledger, cinder, { graceMs: 0, staleMs: 3_600_000 });
  const source = { title: "Cinder pools", table, poolOf: (row) => cinderPool(row.capabilities) };
  const watch = new PoolWatch(source, { book, rows });
  const running = watch.run(term.signal);
  expect(watch.status).toBeUndefined();

  const put = (datasource, ageMs, ...pools) =>
    rows.put({
      table,
      datasource,
      syncedAt: Date.now() - ageMs,
      rows: pools.map((it) => cinderPoolRow.parse(it)),
    });
  put("fresh", 0, aPool("a", { free_capacity_gb: 7 }));
  put("old", 500_000, aPool("a"), aPool("b"));
  expect(ledger.hosts.map(({ free }) => free.gigabytes)).toEqual([7, 100]);
  expect(watch.doubtAbout(["a"])).toBeUndefined();
  expect(watch.doubtAbout(["a", "b"])).toMatch(/figures that are 5\d\d s old/);

  term.abort();
  await running;
  expect(ledger.hostCount).toBe(0);
});
