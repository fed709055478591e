import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { launch, temporaryFolder } from "../../support/berth.ts";
import { debian } from "./debian.ts";
import { freePorts, outputOf } from "./programs.ts";

const paths = { prometheus: "/usr/bin/prometheus", promtool: "/usr/bin/promtool" };

/** The paths of `prometheus` and `promtool`, which are installed first if they are missing. */
export async function prometheusPrograms() {
  const advice = "The lab needs Debian's prometheus, and root or sudo once to install it.";
  await debian(advice).installMissing(new Map([["prometheus", paths.promtool]]));
  return paths;
}

export type History = {
  metric: string;
  labels?: Record<string, string>;
  /** Constant, or by the sample's age in seconds. */
  value: number | ((ageSeconds: number) => number);
  /** How far back it goes: an hour by default. */
  seconds?: number;
  /** A minute by default. Prometheus repeats a sample for five minutes, and no longer. */
  everySeconds?: number;
};

/** History goes on past the present, so that it lasts for as long as any test does. */
const aheadSeconds = 900;

function openMetrics(series: History[], now: number) {
  const lines = [];
  for (const it of series.toSorted((a, b) => a.metric.localeCompare(b.metric))) {
    const { metric, labels = {}, value, seconds = 3600, everySeconds = 60 } = it;
    const pairs = Object.entries(labels).map(([name, text]) => `${name}=${JSON.stringify(text)}`);
    const name = pairs.length > 0 ? `${metric}{${pairs}}` : metric;
    for (let age = seconds; age >= -aheadSeconds; age -= everySeconds) {
      lines.push(`${name} ${typeof value === "number" ? value : value(age)} ${now - age}\n`);
    }
  }
  return `${lines.join("")}# EOF\n`;
}

/** A real Prometheus on a free loopback port, with this history. `cleanUp` ends it. */
export async function startPrometheus(
  series: History[],
  { args = [] as string[], scrapes = [] as object[] } = {},
) {
  const { prometheus, promtool } = await prometheusPrograms();
  const cwd = temporaryFolder();
  writeFileSync(join(cwd, "history.om"), openMetrics(series, Math.floor(Date.now() / 1000)));
  writeFileSync(join(cwd, "prometheus.yml"), JSON.stringify({ scrape_configs: scrapes }));
  const backfill = ["tsdb", "create-blocks-from", "openmetrics", "-q", "--max-block-duration=744h"];
  await outputOf(promtool, [...backfill, "history.om", "data"], { cwd });

  const [port] = await freePorts(1);
  const url = `http://127.0.0.1:${port}`;
  const flags = [
    "--config.file=prometheus.yml",
    "--storage.tsdb.path=data",
    "--storage.tsdb.retention.time=10y",
    `--web.listen-address=127.0.0.1:${port}`,
  ];
  let server: ReturnType<typeof launch>;
  async function start() {
    server = launch(prometheus, [...flags, ...args], { cwd });
    await server.lineMatching(/Server is ready to receive web requests/);
  }
  await start();
  return {
    url,
    /** Starts it again, on the same port. */
    start,
    stop: () => server.stop(),
    /** The Secret that a Datasource's `prometheus.secretRef` names. */
    secret: (name = "prometheus") => ({
      apiVersion: "v1",
      kind: "Secret",
      metadata: { name, namespace: "default" },
      stringData: { url },
    }),
  };
}
