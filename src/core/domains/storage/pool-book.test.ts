import { expect, test } from "vitest";
import { aPool, aStorageSite, aVolumeCall, poolTimes } from "../../../../test/support/storage.ts";

const { graceMs, staleMs } = poolTimes;
const holding = (gib) => aPool("a", { free_capacity_gb: 100 - gib, provisioned_capacity_gb: gib });

function aSite() {
  const site = aStorageSite("cinder", [holding(0)]);
  /** As the filter sees it, which the ledger must agree with. */
  function freeGiB() {
    const [{ free }] = site.ledger.hosts;
    const fits = (size) => site.ask(aVolumeCall(["a"], { size, sandboxed: true })).hosts.length;
    expect([fits(free.gigabytes), fits(free.gigabytes + 1)]).toEqual([1, 0]);
    return free.gigabytes;
  }
  return { ...site, freeGiB, create: (size) => site.ask(aVolumeCall(["a"], { size })) };
}

test("a claim ends with the first listing fetched a grace period after it, and no sooner", () => {
  const site = aSite();
  site.create(60);
  site.wait(graceMs - 1);
  site.list(holding(0));
  site.wait(600_000);
  expect(site.freeGiB()).toBe(40);
  site.list(holding(0));
  expect([site.ledger.claims.size, site.freeGiB()]).toEqual([0, 100]);
});

test("a volume that shows in the figures while its claim is open is charged once", () => {
  const site = aSite();
  site.create(30);
  site.wait(graceMs / 2);
  site.create(20);
  site.list(holding(30));
  expect(site.freeGiB()).toBe(50);
  site.wait(graceMs / 2);
  site.list(holding(30));
  expect([site.ledger.claims.size, site.freeGiB()]).toEqual([1, 50]);
  site.list(holding(50));
  expect(site.freeGiB()).toBe(50);
});

test("growth before a claim is not put down to it", () => {
  const site = aSite();
  site.list(holding(40));
  site.create(10);
  site.list(holding(40));
  expect(site.freeGiB()).toBe(50);
});

test("growth beyond the claims counts in full", () => {
  const site = aSite();
  site.create(10);
  site.list(holding(70));
  expect(site.freeGiB()).toBe(30);
});

test("old figures refuse nothing, and a pool that is no longer listed is gone", () => {
  const site = aSite();
  site.wait(staleMs);
  expect(site.create(500).hosts).toEqual([]);
  site.wait(1);
  expect(site.create(500).explanation.reasons).toMatchObject([
    { kind: "unchecked", code: "stale-host" },
  ]);
  site.list();
  expect(site.ledger.hostCount).toBe(0);
});
