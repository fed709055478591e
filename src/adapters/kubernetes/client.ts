import {
  type ClientRequestArgs,
  Agent as HttpAgent,
  request as httpRequest,
  type IncomingMessage,
} from "node:http";
import { type AgentOptions, request as httpsRequest } from "node:https";
import { setTimeout as sleep } from "node:timers/promises";
import { urlToHttpOptions } from "node:url";
import { z } from "zod";
import { parseOrUndefined } from "../../core/json.ts";
import { messageOf } from "../../core/problems.ts";
import { ApiError } from "../store/api-error.ts";
import type { Credential, Credentials } from "./credentials.ts";
import { Deadline } from "./deadline.ts";
import { TlsPool } from "./tls-pool.ts";

/** A Kubernetes API server, or a Berth server, which speaks the same way. */
export type Endpoint = Readonly<{
  url: string;
  tls?: AgentOptions | undefined;
  token?: string | undefined;
  /** Takes the place of `token`. */
  credentials?: Credentials | undefined;
  /** The deadline of a call that sets none. It covers the login, all retries and the answer. */
  timeoutMs?: number | undefined;
}>;

export type Call = Readonly<{
  method?: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  query?: Readonly<Record<string, string | number | boolean | undefined>>;
  body?: unknown;
  signal?: AbortSignal | undefined;
  timeoutMs?: number;
}>;

/** No answer came, so a write may or may not have happened. */
export class Unreachable extends Error {}

const statusBody = z.object({
  code: z.int().optional(),
  reason: z.string().optional(),
  message: z.string(),
  details: z
    .object({
      causes: z.array(z.object({ field: z.string().optional(), message: z.string() })).optional(),
    })
    .optional(),
});

/** The error that a Kubernetes `Status` object describes. */
export function errorIn(body: unknown, httpStatus = 500): ApiError {
  const status = statusBody.safeParse(body).data;
  const problems = status?.details?.causes?.map(({ field = "", message }) => ({
    path: field,
    message,
  }));
  const reason = ApiError.reasonFor(status?.code ?? httpStatus, status?.reason);
  return new ApiError(reason, status?.message ?? `the server answered ${httpStatus}`, problems);
}

/** Several times cheaper than iterating over the stream. */
function textOf(response: IncomingMessage): Promise<string> {
  return new Promise((resolve, reject) => {
    const chunks: Buffer[] = [];
    response.on("data", (chunk: Buffer) => chunks.push(chunk));
    response.on("end", () => resolve(Buffer.concat(chunks).toString()));
    response.on("error", reject);
  });
}

const defaultTimeoutMs = 30_000;
const throttling = { retries: 5, longestWaitMs: 10_000 };

/** How long a 429 asks to wait. Without the header it is a verdict, as on an eviction. */
function retryAfterMs({ statusCode, headers }: IncomingMessage): number | undefined {
  const header = headers["retry-after"];
  if (statusCode !== 429 || !header) return undefined;
  const ms = /^\d+$/.test(header) ? Number(header) * 1000 : Date.parse(header) - Date.now();
  return ms <= throttling.longestWaitMs ? Math.max(ms, 50) : undefined;
}

/** The server had closed a kept-alive connection by the time it was used again. */
class StaleSocket extends Error {}

/** JSON calls on kept-alive connections, each with a deadline. */
export class ApiClient {
  readonly url: string;
  readonly #endpoint: Endpoint;
  readonly #origin: ClientRequestArgs;
  readonly #agent: HttpAgent;
  readonly #timeoutMs: number;
  #isClosed = false;

  constructor(endpoint: Endpoint) {
    this.url = endpoint.url.replace(/\/+$/, "");
    this.#endpoint = endpoint;
    this.#origin = urlToHttpOptions(new URL(this.url));
    this.#timeoutMs = endpoint.timeoutMs ?? defaultTimeoutMs;
    const options = { keepAlive: true, ...endpoint.tls };
    this.#agent = this.url.startsWith("https:") ? new TlsPool(options) : new HttpAgent(options);
  }

  async json(call: Call): Promise<unknown> {
    return (await this.exchange(call)).body;
  }

  async exchange(call: Call): Promise<{ body: unknown; headers: IncomingMessage["headers"] }> {
    const deadline = new Deadline(call.timeoutMs ?? this.#timeoutMs, call.signal);
    try {
      const response = await this.#open(call, deadline);
      const body = parseOrUndefined(await this.#reach(textOf(response), deadline));
      if (body === undefined) throw new Unreachable(`${this.url} did not answer with JSON`);
      return { body, headers: response.headers };
    } finally {
      deadline.end();
    }
  }

  /** One JSON value a line, until the server ends the stream or is silent for `timeoutMs`. */
  async stream(call: Call, onValue: (value: unknown) => void): Promise<void> {
    const silenceMs = call.timeoutMs ?? this.#timeoutMs;
    const deadline = new Deadline(Math.min(silenceMs, this.#timeoutMs), call.signal);
    try {
      const response = await this.#open(call, deadline);
      deadline.restart(silenceMs);
      let partial = "";
      for await (const chunk of this.#chunksOf(response, deadline)) {
        deadline.restart(silenceMs);
        const lines = (partial + chunk).split("\n");
        partial = lines.pop() ?? "";
        for (const line of lines) if (line.trim()) onValue(JSON.parse(line));
      }
    } finally {
      deadline.end();
    }
  }

  close(): void {
    this.#isClosed = true;
    this.#agent.destroy();
  }

  /** A 401 and a 429 mean that nothing was done, so any call may be sent again after them. */
  async #open(call: Call, deadline: Deadline): Promise<IncomingMessage> {
    const { credentials, token } = this.#endpoint;
    const logIn = <T>(work: Promise<T>) => this.#reach(deadline.race(work), deadline);
    let credential: Credential = credentials ? await logIn(credentials.current()) : { token };
    let mayRenew = true;
    for (let retries = 0; ; retries++) {
      const response = await this.#reach(this.#deliver(call, credential, deadline), deadline);
      const status = response.statusCode ?? 0;
      if (status >= 200 && status < 300) return response;
      const refusal = errorIn(
        parseOrUndefined(await this.#reach(textOf(response), deadline)),
        status,
      );
      if (status === 401 && credentials && mayRenew) {
        const renewed = await logIn(credentials.insteadOf(credential));
        if (!renewed) throw refusal;
        credential = renewed;
        mayRenew = false;
        continue;
      }
      const waitMs = retryAfterMs(response);
      if (!waitMs || waitMs >= deadline.leftMs || retries >= throttling.retries) throw refusal;
      await this.#reach(sleep(waitMs, undefined, { signal: deadline.signal }), deadline);
    }
  }

  async #deliver(call: Call, credential: Credential, deadline: Deadline) {
    try {
      return await this.#send(call, credential, deadline);
    } catch (error) {
      const isIdempotent = call.method !== "POST" && call.method !== "PATCH";
      if (!(error instanceof StaleSocket && isIdempotent)) throw error;
      this.#dropIdleSockets();
      return this.#send(call, credential, deadline);
    }
  }

  #send(call: Call, { token, cert, key }: Credential, deadline: Deadline) {
    const { method = "GET", path, query = {}, body } = call;
    const url = new URL(this.url + path);
    for (const [name, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(name, String(value));
    }
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const headers: Record<string, string> = { accept: "application/json" };
    if (payload !== undefined) {
      headers["content-type"] = `application/${method === "PATCH" ? "merge-patch+json" : "json"}`;
      headers["content-length"] = `${Buffer.byteLength(payload)}`;
    }
    if (token) headers.authorization = `Bearer ${token}`;
    const send = url.protocol === "https:" ? httpsRequest : httpRequest;
    return new Promise<IncomingMessage>((resolve, reject) => {
      if (deadline.reason) throw deadline.reason;
      const { hostname, port, auth } = this.#origin;
      const path = url.pathname + url.search;
      // The agent pools connections by certificate, so a renewed one gets its own.
      const options = {
        hostname,
        port,
        auth,
        path,
        method,
        headers,
        cert,
        key,
        agent: this.#agent,
      };
      const request = send(options, resolve);
      deadline.cancelWith((reason) => request.destroy(reason));
      request.on("error", (error: NodeJS.ErrnoException) => {
        const isClosed = error.code === "ECONNRESET" || error.code === "EPIPE";
        const isStale = isClosed && request.reusedSocket && !this.#isClosed;
        reject(isStale ? new StaleSocket(error.message) : error);
      });
      request.end(payload);
    });
  }

  async *#chunksOf(response: IncomingMessage, deadline: Deadline): AsyncGenerator<string> {
    try {
      yield* response.setEncoding("utf8");
    } catch (error) {
      throw this.#unreachable(error, deadline);
    }
  }

  #reach<T>(work: Promise<T>, deadline: Deadline): Promise<T> {
    return work.catch((error: unknown) => {
      throw this.#unreachable(error, deadline);
    });
  }

  #unreachable(error: unknown, { reason }: Deadline): Unreachable {
    this.#dropIdleSockets();
    // A name with several addresses fails with one error for each, and no message of its own.
    const first = error instanceof AggregateError ? error.errors[0] : error;
    const cause: unknown = reason ?? first;
    return new Unreachable(`cannot reach ${this.url}: ${messageOf(cause)}`, { cause });
  }

  /** What broke one connection has likely broken the idle ones, and each would cost a call. */
  #dropIdleSockets(): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
  }
}
