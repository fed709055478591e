import { expect, test } from "vitest";
import { updated } from "./fleet.ts";

const [a, b, c, d] = ["a", "b", "c", "d"].map((name) => ({ name }));
const fleet = { version: "1", hosts: [a, c, d] };

test("changes are merged in the order of names, and the other hosts stay the same objects", () => {
  const changed = { name: "c", closed: "now" };
  const { hosts } = updated(fleet, { version: "2", items: [changed, b], removed: ["d"] });
  expect(hosts).toEqual([a, b, changed]);
  expect(hosts[0]).toBe(a);
});

test("no change gives the same fleet, and a complete answer replaces it", () => {
  expect(updated(fleet, { version: "1", items: [], removed: [] })).toBe(fleet);
  expect(updated(fleet, { version: "x", complete: true, items: [b] }).hosts).toEqual([b]);
});
