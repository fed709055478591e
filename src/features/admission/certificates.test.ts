import { X509Certificate } from "node:crypto";
import { expect, test } from "vitest";
import { bundleOf, renewed } from "./certificates.ts";

const hosts = ["berth-webhook.berth.svc", "127.0.0.1", "::1"];
const onDay = (day) => Date.parse("2030-01-01T00:00:00Z") + day * 86_400_000;
const first = await renewed(undefined, hosts, onDay(0));

test("a certificate names every host, and is valid on a clock that lags", () => {
  const parsed = new X509Certificate(first.current.cert);
  expect([parsed.checkHost(hosts[0]), parsed.checkIP(hosts[1]), parsed.checkIP(hosts[2])]).toEqual(
    hosts,
  );
  expect(Date.parse(parsed.validFrom)).toBeLessThan(onDay(0));
});

test("a ring is kept until 90 days before its certificate ends", async () => {
  expect(await renewed(first, hosts, onDay(274))).toBe(first);
  expect((await renewed(first, hosts, onDay(275))).current).toBe(first.next);
});

test("over the years, the bundles before and after each change trust both certificates", async () => {
  let ring = first;
  const served = new Set();
  for (let day = 0; day < 1500; day += 30) {
    const after = await renewed(ring, hosts, onDay(day));
    expect(bundleOf(ring)).toContain(after.current.cert.trim());
    expect(bundleOf(after)).toContain(ring.current.cert.trim());
    expect(Date.parse(new X509Certificate(after.current.cert).validTo)).toBeGreaterThan(onDay(day));
    served.add(after.current);
    ring = after;
  }
  expect(served.size).toBe(5);
});

test.each([
  { name: "years without a renewal", ring: first, day: 1000 },
  { name: "a new host", ring: first, wanted: ["other.example"] },
  { name: "garbage", ring: { current: { cert: "x", key: "x" }, next: { cert: "", key: "" } } },
  { name: "the wrong key", ring: { ...first, current: { ...first.current, key: first.next.key } } },
])("it recovers from $name", async ({ ring, day = 0, wanted = hosts }) => {
  const after = await renewed(ring, wanted, onDay(day));
  expect(after.current).not.toEqual(ring.current);
  expect(await renewed(after, wanted, onDay(day))).toBe(after);
});

test("a missing successor is made without changing what is served", async () => {
  const after = await renewed({ ...first, next: { cert: "", key: "" } }, hosts, onDay(0));
  expect(after.current).toBe(first.current);
  expect((await renewed(after, hosts, onDay(275))).current).toBe(after.next);
});
