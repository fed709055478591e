import fc from "fast-check";
import { expect, test } from "vitest";
import { readOffer } from "../../src/core/domains/offer.ts";
import { OfferScanner } from "../../src/runtime/offers/offer-scanner.ts";

const name = fc.oneof(
  { weight: 6, arbitrary: fc.stringMatching(/^[a-z0-9.-]{1,20}$/) },
  { weight: 3, arbitrary: fc.constantFrom("a", "b", "c", "d", "e", "f") },
  fc.constantFrom("__proto__", "7", "", "é名", 'a"b', "a\\b", "a,b]}"),
);

const bodies = fc
  .record({
    offer: fc.array(fc.tuple(name, fc.double({ noNaN: true }), fc.nat()), { maxLength: 5 }),
    order: fc.shuffledSubarray(["hosts", "weights", "spec"], { minLength: 3 }),
    spec: fc.constantFrom(...[{}, { hosts: ["a"] }, { note: '"weights":{"a":1}' }], {
      hosts: [{ host: "a" }],
      weights: { a: 1 },
    }),
    indent: fc.constantFrom(0, 1),
    typo: fc.option(fc.tuple(fc.nat(), fc.constantFrom("", ",", "]", "}", '"', "0", "\n")), {
      freq: 2,
    }),
  })
  .map(({ offer, order, spec, indent, typo }) => {
    const parts = {
      hosts: offer.map(([host], at) => (at % 2 ? { host } : { host, hypervisor_hostname: "n" })),
      weights: Object.fromEntries(offer.toSorted((a, b) => a[2] - b[2])),
      spec,
    };
    const json = JSON.stringify(
      Object.fromEntries(order.map((key) => [key, parts[key]])),
      null,
      indent,
    );
    const at = typo && typo[0] % json.length;
    return typo ? json.slice(0, at) + typo[1] + json.slice(at + 1) : json;
  });

test("whatever is read straight from the bytes is what the general parser reads", () => {
  const scanner = new OfferScanner();
  let scanned = 0;
  const agrees = (json) => {
    const quick = scanner.scan(Buffer.from(json), JSON.parse);
    if (!quick) return;
    scanned++;
    const { hosts, weights, ...rest } = JSON.parse(json);
    const { hosts: offer, weights: _, ...quickRest } = quick;
    expect({ names: offer.names, weights: offer.weights }).toEqual(readOffer(hosts, weights));
    expect(JSON.stringify(quickRest)).toBe(JSON.stringify(rest));
    expect(JSON.parse(JSON.stringify(quick))).toEqual(JSON.parse(JSON.stringify(JSON.parse(json))));
  };
  fc.assert(fc.property(bodies, agrees), { seed: 1, numRuns: 3000 });
  expect(scanned).toBeGreaterThan(500);
});
