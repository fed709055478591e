import { once } from "node:events";
import * as http from "node:http";
import * as https from "node:https";
import { pipeline } from "node:stream/promises";
import { ApiError } from "../../adapters/store/api-error.ts";
import { messageOf } from "../../core/problems.ts";
import type { Tenure } from "./election.ts";

/** Marks a call that has been passed on, so that two replicas never pass one back and forth. */
export const forwardedHeader = "berth-forwarded";

/** Without its framing, the leader would read a body as the next request. */
const passedOn = ["content-type", "content-length", "transfer-encoding", "accept"];

/** A certificate cannot name a pod's address, so the leader must show the one in its Lease. */
function trusting(certificate: string | undefined): https.AgentOptions {
  return {
    ca: certificate,
    allowPartialTrustChain: true,
    checkServerIdentity: (host, peer) =>
      certificate?.replace(/\s/g, "").includes(peer.raw.toString("base64"))
        ? undefined
        : new Error(`${host} has another certificate than its Lease says`),
  };
}

/** Passes calls on to the leader as they come, without reading them. */
export class Forwarder {
  readonly #plain = new http.Agent({ keepAlive: true });
  readonly #secure = new https.Agent({ keepAlive: true });

  /** Throws only while nothing has been answered. It gives up when the leader's tenure ends. */
  async forward(
    incoming: http.IncomingMessage,
    outgoing: http.ServerResponse,
    { url = "", certificate, signal }: Tenure,
    authorization: string | undefined,
  ): Promise<void> {
    const headers: http.OutgoingHttpHeaders = { [forwardedHeader]: "1" };
    for (const name of passedOn) if (incoming.headers[name]) headers[name] = incoming.headers[name];
    if (authorization) headers.authorization = authorization;
    const options = { method: incoming.method, path: incoming.url, headers };
    try {
      const call = url.startsWith("https:")
        ? https.request(url, { ...options, ...trusting(certificate), agent: this.#secure })
        : http.request(url, { ...options, agent: this.#plain });
      const giveUp = () => call.destroy(new Error("it has lost its Lease"));
      signal.addEventListener("abort", giveUp);
      outgoing.once("close", () => {
        signal.removeEventListener("abort", giveUp);
        if (!outgoing.writableFinished) call.destroy();
      });
      incoming.pipe(call.on("error", () => incoming.resume()));
      const [answer]: http.IncomingMessage[] = await once(call, "response");
      if (!answer) return;
      const { connection: _, "keep-alive": __, ...answerHeaders } = answer.headers;
      outgoing.writeHead(answer.statusCode ?? 502, answerHeaders);
      if (!answerHeaders["content-length"]) outgoing.flushHeaders();
      await pipeline(answer, outgoing).catch(() => {});
    } catch (error) {
      const message = `cannot reach the leader at ${url}: ${messageOf(error)}`;
      throw new ApiError("ServiceUnavailable", message);
    }
  }

  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }
}
