import fc from "fast-check";
import { expect, test } from "vitest";
import { formatQuantity, parseQuantity, timesRatio } from "../../src/core/quantity.ts";
import { runs } from "./runs.ts";

const suffixes = Object.entries({
  "": 1n,
  e3: 1000n,
  "E+2": 100n,
  ...Object.fromEntries([..."kMGTPE"].map((it, at) => [it, 1000n ** BigInt(at + 1)])),
  ...Object.fromEntries([..."KMGTPE"].map((it, at) => [`${it}i`, 1024n ** BigInt(at + 1)])),
});

test("a quantity is its digits times its unit, rounded up, or nothing if that is too large", () => {
  fc.assert(
    fc.property(fc.nat(99_999), fc.nat(999), fc.constantFrom(...suffixes), (whole, part, unit) => {
      const [suffix, factor] = unit;
      const exact = (BigInt(whole * 1000 + part) * factor + 999n) / 1000n;
      const text = `${whole}.${String(part).padStart(3, "0")}${suffix}`;
      expect(parseQuantity(text)).toBe(exact < 2n ** 53n ? Number(exact) : undefined);
      expect(parseQuantity(`-${text}1`)).toBeUndefined();
      expect(parseQuantity(`${whole}m`)).toBe(Math.ceil(whole / 1000));
    }),
    runs(500),
  );
});

test("a formatted quantity reads back exactly", () => {
  const round = fc.tuple(fc.nat(4096), fc.nat(40)).map(([digits, shift]) => digits * 2 ** shift);
  fc.assert(
    fc.property(fc.oneof(round, fc.maxSafeNat()), (bytes) => {
      expect(parseQuantity(formatQuantity(bytes))).toBe(bytes);
    }),
    runs(500),
  );
});

test("any text gives a whole amount or nothing", () => {
  const text = fc.string({ unit: fc.constantFrom(..."0019..+-eEiKMm "), maxLength: 6 });
  fc.assert(
    fc.property(fc.oneof(text, fc.double()), (input) => {
      const amount = parseQuantity(input) ?? 0;
      expect(Number.isSafeInteger(amount) && amount >= 0).toBe(true);
    }),
    runs(1000),
  );
});

test("overcommit is exact in decimal", () => {
  const amounts = fc.oneof(fc.nat(2 ** 30), fc.constantFrom(100, 1000, 2 ** 40));
  fc.assert(
    fc.property(amounts, fc.integer({ min: 100, max: 1600 }), (amount, percent) => {
      const exact = (BigInt(amount) * BigInt(percent)) / 100n;
      expect(timesRatio(amount, percent / 100)).toBe(Number(exact));
    }),
    runs(500),
  );
});
