import { afterAll, beforeAll, expect, test } from "vitest";
import { flat, startPrometheusDouble } from "../../../test/support/prometheus-double.ts";
import { queryRange } from "./client.ts";
import { seriesIn } from "./series.ts";
import { SeriesSplitter } from "./series-splitter.ts";

const awkward = { host: 'é"}]\\', note: ',"values":[[1,"2"]]}' };

test("finds each series, wherever the answer is cut into chunks", () => {
  const result = [
    { metric: awkward, values: [[1, "2"]] },
    { metric: {}, values: [] },
  ];
  const answer = { warnings: ["[{"], data: { stats: { a: [{}] }, result }, status: "success" };
  const bytes = Buffer.from(JSON.stringify(answer, null, 1));
  for (let size = 1; size <= bytes.length; size++) {
    const splitter = new SeriesSplitter();
    const found = [];
    for (let at = 0; at < bytes.length; at += size) {
      found.push(...splitter.push(bytes.subarray(at, at + size)));
    }
    expect(found.map((json) => JSON.parse(json))).toEqual(result);
    expect(JSON.parse(splitter.rest())).toEqual({
      ...answer,
      data: { ...answer.data, result: [] },
    });
  }
});

test.each([
  { text: "-1.5e+21", want: -1.5e21 },
  { text: "0.25", want: 0.25 },
  { text: ".5", want: 0.5 },
  { text: "NaN", want: Number.NaN },
  { text: "+Inf", want: Number.NaN },
])("reads the value $text", ({ text, want }) => {
  const json = JSON.stringify({
    metric: awkward,
    values: [
      [10.5, "1"],
      [11, text],
    ],
  });
  expect(seriesIn(json)).toEqual({ labels: awkward, samples: [10.5, 1, 11, want] });
});

let double;
beforeAll(async () => {
  double = await startPrometheusDouble((query) => [flat({ query }, 7)]);
});
afterAll(() => double.stop());

async function ask(intercept, { query = "up", deadlineMs = 60_000 } = {}) {
  double.intercept = intercept;
  const series = [];
  const range = { query, startMs: 0, endMs: 60_000, stepMs: 60_000 };
  const options = { signal: new AbortController().signal, deadlineMs };
  await queryRange({ url: `${double.url}/` }, range, (it) => series.push(it), options);
  return series;
}

test("a query arrives as it was written", async () => {
  const query = 'a{b=~"c&step=1#é"} + 1\n';
  expect(await ask(() => {}, { query })).toEqual([{ labels: { query }, samples: [0, 7, 60, 7] }]);
});

const begun = '{"status":"success","data":{"resultType":"matrix","result":[';

test.each([
  [
    "an error",
    (to) => to.writeHead(400).end('{"status":"error","error":"bad\\n:("}'),
    /400: bad :\(/,
  ],
  ["a login page", (to) => to.end('<a href="x>{[['), /answered 200, and not as Prometheus does/],
  ["a redirect", (to) => to.writeHead(302, { location: "/" }).end(), /answered 302/],
  ["half an answer", (to) => to.end(`${begun}{"metric":{}}`), /not as Prometheus does/],
  ["a label that is no text", (to) => to.end(`${begun}{"metric":{"a":1}}]}}`), /not as Prom/],
  ["an endless series", (to) => to.end(`${begun}{"${"a".repeat(9e6)}`), /larger than 8 MiB/],
  ["a broken connection", (to) => to.destroy(), /the query to http.* failed/],
])("fails on %s", async (_, intercept, message) => {
  await expect(ask(intercept)).rejects.toThrow(message);
});

test("gives up on an answer that stops halfway", async () => {
  const stall = (to) => to.write(begun) || true;
  await expect(ask(stall, { deadlineMs: 100 })).rejects.toThrow("no full answer in 0.1 s");
});
