import { expect, test } from "vitest";
import { RowStore } from "./row-store.ts";

test("a follower sees each Datasource of its table come, move away and go", () => {
  const store = new RowStore();
  const stop = new AbortController();
  const seen = [];
  const table = "openstack_domains";
  const look = () => seen.push(store.in(table).map((set) => set.datasource));
  store.follow(table, look, stop.signal);
  store.put({ table, datasource: "a", syncedAt: 1, rows: [] });
  store.put({ table, datasource: "b", syncedAt: 2, rows: [] });
  store.put({ table: "openstack_projects", datasource: "b", syncedAt: 3, rows: [] });
  store.drop("b");
  store.drop("a");
  stop.abort();
  store.put({ table, datasource: "c", syncedAt: 4, rows: [] });
  expect(seen).toEqual([[], ["a"], ["b", "a"], ["a"], []]);
});
