import type { ServerResponse } from "node:http";
import { ApiError } from "../../adapters/store/api-error.ts";
import { limits } from "../../core/limits.ts";

/** Counts the requests that wait for an answer, so that overload gets refusals, not a queue. */
export class Backlog {
  #requests = 0;
  #bytes = 0;

  /** Throws if it is full. The request leaves the backlog when its response closes. */
  admit(bodyBytes: number, response: ServerResponse): void {
    if (this.#requests >= limits.waitingRequests || this.#bytes + bodyBytes > limits.waitingBytes) {
      const message = `${this.#requests} requests are waiting already; try again in a moment`;
      throw new ApiError("ServiceUnavailable", message);
    }
    this.#requests++;
    this.#bytes += bodyBytes;
    response.once("close", () => {
      this.#requests--;
      this.#bytes -= bodyBytes;
    });
  }
}
