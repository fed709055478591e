import fc from "fast-check";
import { expect, test } from "vitest";
import { mergePatch, replacementPatch, sameJson } from "../../src/core/json.ts";
import { runs } from "./runs.ts";

// Few keys, so that documents overlap. Two of them are also properties of every object.
const key = fc.constantFrom("a", "b", "constructor", "__proto__");
const scalar = fc.constantFrom(0, 1, "", false, [], [1, null]);

function objectsOf(leaf, depth = 2) {
  const value = depth === 0 ? leaf : fc.oneof(leaf, objectsOf(leaf, depth - 1));
  return fc.array(fc.tuple(key, value), { maxLength: 4 }).map(Object.fromEntries);
}

const documents = objectsOf(scalar);
const patches = objectsOf(fc.option(scalar, { freq: 3 }));

const isMap = (it) => typeof it === "object" && it !== null && !Array.isArray(it);

/** A document as its paths, each with its value, or with `{}` for an object. */
function pathsOf(value, path = "") {
  if (!isMap(value)) return [[path, JSON.stringify(value)]];
  return [[path, "{}"], ...Object.entries(value).flatMap(([k, it]) => pathsOf(it, `${path}/${k}`))];
}
const flat = (value) => new Map<string, string>(pathsOf(value));

test("a patch sets and removes the paths that it names, and leaves the rest and its inputs", () => {
  fc.assert(
    fc.property(documents, patches, (target, patch) => {
      const before = JSON.stringify([target, patch]);
      const expected = flat(target);
      for (const [path, value] of flat(patch)) {
        const below = [...expected.keys()].filter((it) => it.startsWith(`${path}/`));
        if (value !== "{}") for (const it of below) expected.delete(it);
        if (value === "null") expected.delete(path);
        else expected.set(path, value);
      }
      expect(flat(mergePatch(target, patch))).toEqual(expected);
      expect(JSON.stringify([target, patch])).toBe(before);
    }),
    runs(300),
  );
});

test("a replacement patch turns one document into the other", () => {
  fc.assert(
    fc.property(documents, documents, (previous, next) => {
      expect(flat(mergePatch(previous, replacementPatch(previous, next)))).toEqual(flat(next));
    }),
    runs(300),
  );
});

test("documents are the same when their paths and values are", () => {
  const textOf = (value) => JSON.stringify(pathsOf(value).sort());
  fc.assert(
    fc.property(documents, patches, (target, patch) => {
      const patched = mergePatch(target, patch);
      expect(sameJson(target, patched)).toBe(textOf(target) === textOf(patched));
      expect(sameJson(patched, mergePatch(patched, patch))).toBe(true);
    }),
    runs(300),
  );
});
