import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const program = join(root, "bin/berth.js");

/** The caller's own settings must not reach the program under test. */
export const cleanEnv = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !name.startsWith("BERTH_")),
);

const leftovers: (() => unknown)[] = [];

export function onCleanUp(step: () => unknown) {
  leftovers.push(step);
}

/** Ends whatever this file's tests started, newest first. */
export async function cleanUp() {
  for (const step of leftovers.splice(0).reverse()) await step();
}

export function temporaryFolder() {
  const folder = mkdtempSync(join(tmpdir(), "berth-test-"));
  onCleanUp(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export function fileWith(name: string, content: string) {
  const path = join(temporaryFolder(), name);
  writeFileSync(path, content);
  return path;
}

/** Tries until `check` stops throwing and gives something other than false or undefined. */
export async function eventually<T>(check: () => T | Promise<T>, timeoutMs = 30_000) {
  const deadline = Date.now() + timeoutMs;
  for (;;) {
    try {
      const result = await check();
      if (result !== false && result !== undefined) return result;
      throw new Error(`still not true: ${check}`);
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
    await sleep(50);
  }
}

/** Runs a program to its end. */
export async function run(file: string, args: string[], { input = "", env = {}, cwd = root } = {}) {
  const child = spawn(file, args, { cwd, env: { ...cleanEnv, ...env } });
  child.stdin.on("error", () => {}).end(input);
  const [stdout, stderr, [code]] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    once(child, "close"),
  ]);
  return { code, stdout, stderr };
}

export const berth = (args: string[], options = {}) =>
  run(process.execPath, [program, ...args], options);

/** Starts a program that keeps running, and collects the lines of both its outputs. */
export function launch(file: string, args: string[], { env = {}, cwd = root } = {}) {
  const child = spawn(file, args, { cwd, env: { ...cleanEnv, ...env } });
  const exited = once(child, "close");
  const lines: string[] = [];
  for (const input of [child.stdout, child.stderr]) {
    createInterface({ input }).on("line", (line) => lines.push(line));
  }
  async function stop(signal: NodeJS.Signals = "SIGTERM") {
    child.kill(signal);
    return (await exited)[0];
  }
  onCleanUp(() => stop("SIGKILL"));
  /** Waits for a line, and fails at once if the program ends without it. */
  async function lineMatching(pattern: RegExp, timeoutMs = 120_000) {
    const find = () => lines.map((line) => pattern.exec(line)).find(Boolean);
    const ended = () => child.exitCode !== null || child.signalCode !== null;
    await eventually(() => Boolean(find()) || ended(), timeoutMs).catch(() => {});
    if (ended()) await exited;
    const match = find();
    if (match) return match;
    throw new Error(`${file} did not print ${pattern}:\n${lines.slice(-30).join("\n")}`);
  }
  return { child, lines, stop, lineMatching };
}

/** Calls to a server. A string or a buffer is sent as it is, and any other body as JSON. */
export function clientOf(url: string, defaultHeaders = {}) {
  async function call(method: string, path: string, body?: unknown, headers = {}) {
    const isRaw = body === undefined || typeof body === "string" || Buffer.isBuffer(body);
    const response = await fetch(url + path, {
      method,
      headers: { "content-type": "application/json", ...defaultHeaders, ...headers },
      body: isRaw ? body : JSON.stringify(body),
    });
    const answer = await response.text();
    const isJson = answer !== "" && response.headers.get("content-type")?.includes("json");
    const { status } = response;
    return { status, headers: response.headers, body: isJson ? JSON.parse(answer) : answer };
  }
  async function succeed(method: string, path: string, body?: unknown) {
    const response = await call(method, path, body);
    if (response.status < 300) return response.body;
    throw new Error(`${method} ${path}: ${response.status} ${JSON.stringify(response.body)}`);
  }
  return {
    url,
    call,
    get: (path: string) => succeed("GET", path),
    apply: (...items: unknown[]) => succeed("POST", "/v1/apply", { items }),
    place: (body: unknown) => succeed("POST", "/v1/placements", body),
    nova: async (body: unknown, query = ""): Promise<string[]> =>
      (await succeed("POST", `/scheduler/nova/external${query}`, body)).hosts,
    explain: (id: string) => succeed("GET", `/v1/decisions/${encodeURIComponent(id)}`),
    cli: (args: string[], options = {}) => berth([...args, "--server", url], options),
  };
}

/** A real server on a free loopback port, ready to place. `cleanUp` ends it. */
export async function startBerth({
  args = [] as string[],
  data = temporaryFolder(),
  env = {},
  until = "ready",
  openFiles = undefined as number | undefined,
} = {}) {
  const serve = [program, "serve", "--listen", "127.0.0.1:0", "--data", data, ...args];
  const limited = ["-c", `ulimit -n ${openFiles} && exec "$0" "$@"`, process.execPath, ...serve];
  const server = openFiles
    ? launch("sh", limited, { env })
    : launch(process.execPath, serve, { env });
  const [, url] = await server.lineMatching(/"url":"([^"]+)".*"msg":"listening"/);
  await server.lineMatching(new RegExp(`"msg":"${until}"`));
  return { ...server, ...clientOf(url), data };
}
