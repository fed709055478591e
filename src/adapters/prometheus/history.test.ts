import { expect, test } from "vitest";
import { seeded } from "../../core/random.ts";
import { finish } from "../../core/work.ts";
import { PrometheusError } from "./client.ts";
import { History } from "./history.ts";

const minute = 60_000;
const start = Date.parse("2030-01-01T00:00:07Z");

/** `series` gives each host's value at a minute since the start. */
function aHistory(minutes, series, { maxBytes = undefined, refuses = (_) => {} } = {}) {
  const history = new History({ query: "q", rangeMs: minutes * minute, stepMs: minute }, maxBytes);
  const asked = [];
  async function ask({ startMs, endMs }, onSeries) {
    const [from, to] = [(startMs - start) / minute, (endMs - start) / minute];
    for (const [host, valueAt] of Object.entries(series)) {
      const samples = [];
      for (let at = from; at <= to; at++) {
        if (valueAt(at) !== undefined) samples.push((start + at * minute) / 1000, valueAt(at));
      }
      onSeries({ labels: { host }, samples });
      refuses(to - from + 1);
    }
    asked.push([from, to]);
    return [];
  }
  return {
    asked,
    fetchAt: (at) => history.fetch(ask, start + at * minute),
    rows: () => Object.fromEntries(finish(history.rows()).map((it) => [it.labels.host, it])),
  };
}

test("fetches up to now, then only what is new, and counts no point twice", async () => {
  const { fetchAt, rows, asked } = aHistory(20, { a: (at) => at });
  await fetchAt(0);
  expect(rows().a).toMatchObject({ samples: 21, mean: -10, max: 0, last: 0, lastAt: start });
  await fetchAt(5.5);
  expect(rows().a).toMatchObject({ samples: 21, mean: -5, max: 5, last: 5 });
  await fetchAt(100);
  expect(asked).toEqual([
    [0, 0],
    [-20, -1],
    [0, 5],
    [80, 100],
  ]);
});

test("splits a range at 11,000 points", async () => {
  const { fetchAt, rows, asked } = aHistory(23_000, { a: () => 0.1 });
  await fetchAt(0);
  expect(asked.map(([from, to]) => to - from + 1)).toEqual([1, 11_000, 11_000, 1000]);
  expect(rows().a).toMatchObject({ samples: 23_001, mean: 0.1 });
});

test("asks for less when the server finds a query too large", async () => {
  function refuses(points) {
    if (points > 6) throw new PrometheusError("too many samples", true);
  }
  const { fetchAt, rows } = aHistory(20, { a: (at) => at }, { refuses });
  await fetchAt(0);
  expect(rows().a).toMatchObject({ samples: 21, mean: -10 });
});

test("drops and counts what is no finite number", async () => {
  const series = { a: (at) => [3, Number.NaN, 1 / 0][-at], b: () => Number.NaN };
  const { fetchAt, rows } = aHistory(2, series);
  expect((await fetchAt(0)).dropped).toBe(5);
  expect(rows()).toEqual({ a: expect.objectContaining({ samples: 1, mean: 3, max: 3 }) });
});

test("refuses more series than its limit, and has room again once old ones expire", async () => {
  const during = (from, to) => (at) => (at >= from && at <= to ? 1 : undefined);
  const series = { a: during(0, 0), b: during(0, 99), c: during(1, 99) };
  const { fetchAt, rows } = aHistory(5, series, { maxBytes: 700 });
  await fetchAt(0);
  await expect(fetchAt(1)).rejects.toThrow(/more than 2 series of 6 points exceed the limit/);
  await expect(fetchAt(9)).rejects.toThrow("exceed the limit");
  expect(rows()).toEqual({});
  await fetchAt(9);
  expect(Object.keys(rows()).sort()).toEqual(["b", "c"]);
});

test("through outages and churn, holds just the samples from the range to the last success", async () => {
  const random = seeded(8);
  const hosts = Array.from({ length: 30 }, (_, host) => host);
  const curveOf = (host) => (at) =>
    Math.floor(at / 25 + host) % 3 ? undefined : ((at * host) % 13) + 0.5;
  let isDown = false;
  function refuses() {
    if (isDown && random() < 0.2) throw new Error("down");
  }
  const series = Object.fromEntries(hosts.map((host) => [host, curveOf(host)]));
  const { fetchAt, rows } = aHistory(12, series, { refuses });
  for (let now = 0, good = 0; now < 400; now += 1 + Math.floor(random() * 8)) {
    good = await fetchAt(now).then(
      () => now,
      () => good,
    );
    const held = rows();
    const minutes = Array.from({ length: 13 }, (_, ago) => now - ago).filter((at) => at <= good);
    for (const host of hosts) {
      const values = minutes.flatMap((at) => curveOf(host)(at) ?? []);
      expect(held[host]?.samples ?? 0).toBe(values.length);
      if (values.length === 0) continue;
      expect(held[host]).toMatchObject({ last: values[0], max: Math.max(...values) });
      expect(held[host].mean).toBeCloseTo(values.reduce((a, b) => a + b) / values.length, 4);
    }
    isDown = random() < 0.4;
  }
});
