import { expect, test } from "vitest";
import { Metrics } from "./metrics.ts";

test("a caller's text stays a label's value, and cannot make endless series", async () => {
  const metrics = new Metrics("test_");
  const count = metrics.counter({ name: "calls_total", help: "Calls.", labels: ["zone"] });
  count({ zone: 'a"} 9\n' }, 2);
  for (let zone = 0; zone < 1009; zone++) count({ zone: `${zone}` });
  await metrics.scrape();
  const series = (await metrics.scrape()).text.split("\n").filter((it) => it.startsWith("test_"));
  expect(series).toHaveLength(1001);
  expect(series[0]).toBe('test_calls_total{zone="a\\"} 9\\n"} 2');
  expect(series[1000]).toBe('test_calls_total{zone="other"} 10');
});
