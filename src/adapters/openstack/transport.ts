import { Agent as HttpAgent, request as httpRequest, type IncomingMessage } from "node:http";
import { Agent as HttpsAgent, request as httpsRequest } from "node:https";
import { text } from "node:stream/consumers";
import { isObject, parseOrUndefined } from "../../core/json.ts";
import { messageOf } from "../../core/problems.ts";
import type { Tls } from "./cloud.ts";

export type Message = Readonly<{
  method: string;
  url: URL;
  headers?: Readonly<Record<string, string>>;
  body?: unknown;
}>;

export type Reply = Readonly<{
  status: number;
  headers: IncomingMessage["headers"];
  /** Undefined unless it is JSON. */
  body: unknown;
}>;

/** A call that failed. With no `status` no answer came, so a write may or may not have happened. */
export class OpenStackError extends Error {
  readonly status: number | undefined;

  constructor(message: string, status?: number) {
    super(message);
    this.status = status;
  }

  static has(error: unknown, status: number): boolean {
    return error instanceof OpenStackError && error.status === status;
  }
}

const describeCall = ({ method, url }: Message) => `${method} ${url.origin}${url.pathname}`;

/** Nova, Keystone and Placement each wrap an error's words in their own way. */
export function reasonIn(body: unknown): string | undefined {
  if (!isObject(body)) return undefined;
  const [inner] = Array.isArray(body.errors) ? body.errors : Object.values(body);
  const reason = isObject(inner) ? (inner.message ?? inner.detail) : body.message;
  return typeof reason === "string" ? reason.replace(/\s+/g, " ").trim().slice(0, 300) : undefined;
}

export function refusalOf(message: Message, { status, body }: Reply): OpenStackError {
  const reason = reasonIn(body);
  const answer = `${describeCall(message)} answered ${status}`;
  return new OpenStackError(reason ? `${answer}: ${reason}` : answer, status);
}

/** One JSON exchange on a kept-alive connection. It follows no redirect, which could leak a token. */
export class Transport {
  readonly #plain = new HttpAgent({ keepAlive: true });
  readonly #secure: HttpsAgent;

  constructor(tls: Tls = {}) {
    this.#secure = new HttpsAgent({
      keepAlive: true,
      ...tls,
      rejectUnauthorized: tls.rejectUnauthorized ?? true,
    });
  }

  async send(message: Message, signal: AbortSignal): Promise<Reply> {
    try {
      const response = await this.#open(message, signal);
      const body = parseOrUndefined(await text(response));
      return { status: response.statusCode ?? 0, headers: response.headers, body };
    } catch (error) {
      // What broke one connection has likely broken the idle ones, and each would cost a try.
      const idle = [this.#plain, this.#secure].flatMap((it) => Object.values(it.freeSockets));
      for (const socket of idle.flat()) socket?.destroy();
      const first = error instanceof AggregateError ? error.errors[0] : error;
      const cause: unknown = signal.aborted ? signal.reason : first;
      throw new OpenStackError(`${describeCall(message)} failed: ${messageOf(cause)}`);
    }
  }

  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }

  #open({ method, url, body, ...message }: Message, signal: AbortSignal) {
    const payload = body === undefined ? undefined : JSON.stringify(body);
    const headers = {
      accept: "application/json",
      "user-agent": "berth",
      ...(payload && {
        "content-type": "application/json",
        "content-length": Buffer.byteLength(payload),
      }),
      ...message.headers,
    };
    const isSecure = url.protocol === "https:";
    const options = { method, headers, signal, agent: isSecure ? this.#secure : this.#plain };
    return new Promise<IncomingMessage>((resolve, reject) => {
      const send = isSecure ? httpsRequest : httpRequest;
      send(url, options, resolve).on("error", reject).end(payload);
    });
  }
}
