import { Agent as HttpAgent, request as httpRequest, type IncomingMessage } from "node:http";
import { type AgentOptions, Agent as HttpsAgent, request as httpsRequest } from "node:https";
import { text } from "node:stream/consumers";
import { z } from "zod";
import { messageOf } from "../../core/problems.ts";
import { ApiError } from "../store/api-error.ts";

/** A Kubernetes API server, or a Berth server, which speaks the same way. */
export type Endpoint = Readonly<{
  url: string;
  tls?: AgentOptions | undefined;
  token?: string | undefined;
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

function parseOrUndefined(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}

/** JSON calls on kept-alive connections, each with a deadline. */
export class ApiClient {
  readonly url: string;
  readonly #endpoint: Endpoint;
  readonly #agent: HttpAgent;

  constructor(endpoint: Endpoint) {
    this.url = endpoint.url.replace(/\/+$/, "");
    this.#endpoint = endpoint;
    const options = { keepAlive: true, ...endpoint.tls };
    this.#agent = this.url.startsWith("https:") ? new HttpsAgent(options) : new HttpAgent(options);
  }

  async json(call: Call): Promise<unknown> {
    return (await this.exchange(call)).body;
  }

  async exchange(call: Call): Promise<{ body: unknown; headers: IncomingMessage["headers"] }> {
    const response = await this.#open(call);
    const body = parseOrUndefined(await this.#read(response));
    if (body === undefined) throw new Unreachable(`${this.url} did not answer with JSON`);
    return { body, headers: response.headers };
  }

  /** One JSON value a line, until the server ends the stream or is silent for `timeoutMs`. */
  async stream(call: Call, onValue: (value: unknown) => void): Promise<void> {
    const response = await this.#open(call);
    let partial = "";
    for await (const chunk of response.setEncoding("utf8")) {
      const lines = (partial + chunk).split("\n");
      partial = lines.pop() ?? "";
      for (const line of lines) if (line.trim()) onValue(JSON.parse(line));
    }
  }

  close(): void {
    this.#agent.destroy();
  }

  async #open(call: Call): Promise<IncomingMessage> {
    const response = await this.#send(call).catch((error: unknown) => {
      throw this.#unreachable(error);
    });
    const status = response.statusCode ?? 0;
    if (status >= 200 && status < 300) return response;
    throw errorIn(parseOrUndefined(await this.#read(response)), status);
  }

  #send({ method = "GET", path, query = {}, body, signal, timeoutMs = 30_000 }: Call) {
    const url = new URL(this.url + path);
    for (const [key, value] of Object.entries(query)) {
      if (value !== undefined) url.searchParams.set(key, String(value));
    }
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const headers: Record<string, string> = { accept: "application/json" };
    if (payload !== undefined) {
      headers["content-type"] = `application/${method === "PATCH" ? "merge-patch+json" : "json"}`;
      headers["content-length"] = `${Buffer.byteLength(payload)}`;
    }
    if (this.#endpoint.token) headers.authorization = `Bearer ${this.#endpoint.token}`;
    const send = url.protocol === "https:" ? httpsRequest : httpRequest;
    return new Promise<IncomingMessage>((resolve, reject) => {
      const request = send(
        url,
        { method, headers, signal, agent: this.#agent, timeout: timeoutMs },
        resolve,
      );
      request.on("timeout", () => request.destroy(new Error(`no answer in ${timeoutMs / 1000} s`)));
      request.on("error", reject).end(payload);
    });
  }

  #read(response: IncomingMessage): Promise<string> {
    return text(response).catch((error: unknown) => {
      throw this.#unreachable(error);
    });
  }

  #unreachable(error: unknown): Unreachable {
    // A name with several addresses fails with one error for each, and no message of its own.
    const cause = error instanceof AggregateError ? error.errors[0] : error;
    return new Unreachable(`cannot reach ${this.url}: ${messageOf(cause)}`, { cause });
  }
}
