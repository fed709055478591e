import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";

/** A series has no sample at a time for which `at` gives nothing. Times are in seconds. */
export type Fake = { labels: object; at(time: number): number | string | undefined };

export const flat = (labels: object, value: number): Fake => ({ labels, at: () => value });

function* answerTo(series: Iterable<Fake>, times: number[]) {
  let text = '{"status":"success","data":{"resultType":"matrix","result":[';
  let comma = "";
  for (const { labels, at } of series) {
    const values = [];
    for (const time of times) {
      const value = at(time);
      if (value !== undefined) values.push(`[${time},"${value}"]`);
    }
    if (values.length === 0) continue;
    text += `${comma}{"metric":${JSON.stringify(labels)},"values":[${values}]}`;
    comma = ",";
    if (text.length < 65_536) continue;
    yield text;
    text = "";
  }
  yield `${text}]}}`;
}

/** Prometheus's `query_range`, for tests that have Node alone. */
export async function startPrometheusDouble(seriesOf: (query: string) => Iterable<Fake>) {
  const server = createServer((request, response) => {
    const { searchParams } = new URL(request.url, "http://localhost");
    const [start, end, step] = ["start", "end", "step"].map((key) => Number(searchParams.get(key)));
    double.calls.push({ start, end, step, headers: request.headers });
    if (double.intercept(response)) return;
    const length = Math.floor((end - start) / step) + 1;
    const times = Array.from({ length }, (_, at) => start + at * step);
    const answer = Readable.from(answerTo(seriesOf(searchParams.get("query")), times));
    pipeline(answer, response).catch(() => {});
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const double = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    calls: [],
    /** Returns something if it has dealt with the call. */
    intercept: (_response): unknown => undefined,
    stop() {
      server.close();
      server.closeAllConnections();
    },
  };
  return double;
}
