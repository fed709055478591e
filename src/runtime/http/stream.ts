import type { ServerResponse } from "node:http";
import { statusOf, toApiError } from "./errors.ts";
import type { Reply } from "./route.ts";

/** A client that falls this far behind is cut off, and has to start again. */
const maxBufferedBytes = 64 * 2 ** 20;

type StreamReply = Extract<Reply, { stream: unknown }>;

/** The open streams of one server, which would otherwise keep it from stopping. */
export class Streams {
  readonly #open = new Set<AbortController>();

  async serve({ stream, timeoutMs }: StreamReply, response: ServerResponse): Promise<void> {
    const end = new AbortController();
    this.#open.add(end);
    const timer = timeoutMs ? setTimeout(() => end.abort(), timeoutMs) : undefined;
    response.once("close", () => end.abort());
    response.writeHead(200, { "content-type": "application/json", "cache-control": "no-store" });
    response.flushHeaders();
    const send = (value: unknown) => {
      if (response.writableLength > maxBufferedBytes) response.destroy();
      else response.write(`${JSON.stringify(value)}\n`);
    };
    try {
      await stream(send, end.signal);
    } catch (error) {
      send({ type: "ERROR", object: statusOf(toApiError(error)) });
    } finally {
      clearTimeout(timer);
      this.#open.delete(end);
      response.end();
    }
  }

  endAll(): void {
    for (const end of this.#open) end.abort();
  }
}
