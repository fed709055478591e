import { expect, test } from "vitest";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { resolveNames } from "./names.ts";

const resolve = (hosts, known = []) =>
  resolveNames(
    hosts.map((host) => ({ host, node: host })),
    known,
  );

test("any names get valid objects, each its own, in whatever order they come", () => {
  const hosts = ["Node1", "node1", "NODE1", "a_b", "a-b", "höst", "_", "a..b", "x".repeat(255)];
  const names = resolve(hosts);
  expect(new Set(names.values()).size).toBe(hosts.length);
  expect(names.get("node1")).toBe("node1");
  expect(resolve(hosts.toReversed())).toEqual(names);
  for (const name of names.values()) {
    hypervisorKind.schema.parse({ apiVersion: "", kind: "", metadata: { name } });
  }
});

test.each([
  { hosts: ["n1"], known: [{ name: "n1.a" }], want: ["n1.a"] },
  { hosts: ["N1.a"], known: [{ name: "n1" }], want: ["n1"] },
  { hosts: ["n1.a"], known: [{ name: "n1.b" }], want: ["n1.a"] },
  { hosts: ["n1"], known: [{ name: "n1.a" }, { name: "n1.b" }], want: ["n1"] },
  { hosts: ["n1.a", "n1.b"], known: [{ name: "n1" }], want: ["n1.a", "n1.b"] },
  { hosts: ["n1"], known: [{ name: "mine", host: "n1" }, { name: "n1" }], want: ["mine"] },
  {
    hosts: ["n1"],
    known: [
      { name: "n1", host: "n1" },
      { name: "n1.a", hasAgent: true },
    ],
    want: ["n1.a"],
  },
])("$hosts beside $known become $want", ({ hosts, known, want }) => {
  expect([...resolve(hosts, known).values()]).toEqual(want);
});
