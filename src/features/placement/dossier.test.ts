import { expect, test } from "vitest";
import { dossierOf, findEntry, journalledVerdict, loopIn } from "./dossier.ts";

/** A letter is a claim on that host, a capital a dry run, and a dash a refusal. */
const decisions = (letters) =>
  [...letters].map((letter, at) => ({
    id: `d${at}`,
    mode: /[A-Z]/.test(letter) ? "preview" : "claim",
    host: letter === "-" ? undefined : letter.toLowerCase(),
  }));

test.each([
  ["", undefined],
  ["abc", undefined],
  ["aa-a", undefined],
  ["aBa", undefined],
  ["aba", "aba"],
  ["abb-ca", "abca"],
  ["abac", "aba"],
  ["abacb", "bacb"],
  ["abaca", "aca"],
])("the loop in %j is %j", (letters, want) => {
  expect(loopIn(decisions(letters))?.join("")).toBe(want);
});

test.each([
  ["Aba", "d1"],
  ["AB", "d0"],
  ["", undefined],
])("of %j, newest first, a workload's id finds %s", async (letters, want) => {
  const found = decisions(letters);
  const journal = {
    search: async () => found,
    get: async (id) => found.find((it) => it.id === id),
  };
  expect((await findEntry(journal, "vm"))?.id).toBe(want);
});

test("a workload's history leaves out its namesake in another domain", async () => {
  const [pod, machine] = ["pods", "machines"].map((domain) => ({
    id: domain,
    domain,
    workloadId: "web",
  }));
  const journal = { search: async () => [pod, machine] };
  expect((await dossierOf(journal, { ...machine, id: "latest" })).earlier).toEqual([machine]);
});

const entry = {
  decision: {
    explanation: {
      best: [{ host: "first" }, { host: "second" }],
      misses: [{ host: "near", findings: [{ code: "short" }] }],
    },
  },
  refusals: [{ code: "zone", hosts: ["near", "far"] }],
};

test.each([
  ["second", { accepted: true, rank: 2 }],
  ["near", { accepted: false, findings: [{ code: "short" }] }],
  ["far", { accepted: false, findings: [{ code: "zone" }] }],
  ["other", undefined],
])("the journal's verdict on %s", (name, want) => {
  expect(journalledVerdict(entry, name)).toEqual(want && expect.objectContaining(want));
});
