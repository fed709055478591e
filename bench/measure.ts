import { Agent, request } from "node:http";
import { buffer } from "node:stream/consumers";
import type { launch } from "../test/support/berth.ts";

export type Process = ReturnType<typeof launch>;

export const probed = { NODE_OPTIONS: `--import=${new URL("probe.js", import.meta.url)}` };

/** What a process that was started with `probed` has used so far, all threads included. */
export async function usageOf({ child, lines, lineMatching }: Process) {
  const serial = lines.filter((line) => line.startsWith("usage ")).length + 1;
  child.kill("SIGUSR2");
  const [, json = ""] = await lineMatching(new RegExp(`^usage ${serial} (.*)`));
  return JSON.parse(json) as { cpuMs: number; rssMb: number; peakMb: number };
}

const agent = new Agent({ keepAlive: true });

/** Throws unless the answer is a 200. */
export function send(method: string, url: string, body: string | Buffer): Promise<Buffer> {
  const headers = { "content-type": "application/json", "content-length": Buffer.byteLength(body) };
  return new Promise((resolve, reject) => {
    const call = request(url, { method, headers, agent }, (response) => {
      buffer(response).then((answer) => {
        if (response.statusCode === 200) resolve(answer);
        else reject(new Error(`${method} ${url}: ${response.statusCode} ${answer}`));
      }, reject);
    });
    call.on("error", reject).end(body);
  });
}

export async function repeated(count: number, inFlight: number, job: () => Promise<unknown>) {
  const latenciesMs: number[] = [];
  const start = performance.now();
  let left = count;
  async function worker() {
    while (left-- > 0) {
      const began = performance.now();
      await job();
      latenciesMs.push(performance.now() - began);
    }
  }
  await Promise.all(Array.from({ length: inFlight }, worker));
  return { latenciesMs, perSecond: (count * 1000) / (performance.now() - start) };
}

export async function cpuMsPerCall(
  server: Process,
  count: number,
  job: () => Promise<unknown>,
  inFlight = 1,
) {
  const before = await usageOf(server);
  const timing = await repeated(count, inFlight, job);
  return { ...timing, cpuMs: ((await usageOf(server)).cpuMs - before.cpuMs) / count };
}

export function percentile(values: readonly number[], share: number): number {
  const sorted = values.toSorted((a, b) => a - b);
  return sorted[Math.min(Math.floor(share * sorted.length), sorted.length - 1)] ?? Number.NaN;
}

export const median = (values: readonly number[]) => percentile(values, 0.5);

export const rounded = (value: number) =>
  value >= 100 ? Math.round(value).toLocaleString("en") : value.toPrecision(value < 1 ? 2 : 3);

export function printTable(title: string, rows: readonly Record<string, string | number>[]) {
  const header = Object.keys(rows[0] ?? {});
  const cells = [
    header,
    ...rows.map((row) =>
      Object.values(row).map((cell) => {
        if (typeof cell === "string") return cell;
        return Number.isInteger(cell) ? cell.toLocaleString("en") : rounded(cell);
      }),
    ),
  ];
  const widths = header.map((_, at) => Math.max(...cells.map((row) => row[at]?.length ?? 0)));
  cells.splice(
    1,
    0,
    widths.map((width) => "-".repeat(width)),
  );
  const line = (row: string[]) => row.map((cell, at) => cell.padEnd(widths[at] ?? 0)).join(" | ");
  console.log(`\n${title}\n\n${cells.map((row) => `| ${line(row)} |`).join("\n")}`);
}
