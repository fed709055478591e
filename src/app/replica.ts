import { X509Certificate } from "node:crypto";
import type { IncomingMessage, ServerResponse } from "node:http";
import { hostname } from "node:os";
import { ApiError } from "../adapters/store/api-error.ts";
import type { Store } from "../adapters/store/store.ts";
import type { Cleanup } from "../runtime/cleanup.ts";
import type { Log } from "../runtime/log.ts";
import { Election } from "../runtime/replicas/election.ts";
import { Forwarder, forwardedHeader } from "../runtime/replicas/forwarder.ts";
import type { Settings } from "./settings/schema.ts";
import type { Tokens } from "./tokens.ts";

type Parts = Readonly<{
  store: Store;
  namespace: string;
  tokens: Tokens;
  certificate: string | undefined;
  log: Log;
}>;

/** This process among its peers: whether it leads, and where calls go if it does not. */
export class Replica {
  readonly #settings: Settings;
  readonly #parts: Parts;
  readonly #forwarder = new Forwarder();
  #election: Election | undefined;

  constructor(settings: Settings, parts: Parts) {
    this.#settings = settings;
    this.#parts = parts;
  }

  get isLeading(): boolean {
    return this.#election?.tenure?.isOurs ?? false;
  }

  /** Set while nobody leads. */
  get vacancy(): string | undefined {
    if (this.#election?.tenure) return undefined;
    const cause = this.#election?.problem;
    return cause ? `there is no leader: ${cause}` : "there is no leader yet";
  }

  /** Call it once the server listens: owning the address proves that no other has this identity. */
  join(listeningAt: string, cleanup: Cleanup): Election {
    const { advertise, leaseName, leaseSeconds } = this.#settings;
    const url = advertise ?? listeningAt.replace(/\/\/(0\.0\.0\.0|\[::\]):/, `//${hostname()}:`);
    const { certificate } = this.#parts;
    const election = new Election({
      ...this.#parts,
      name: leaseName,
      leaseMs: leaseSeconds * 1000,
      identity: `${hostname()}_${url}`,
      url,
      // The first certificate alone, as the file may hold its key too.
      certificate: certificate && new X509Certificate(certificate).toString(),
      now: () => performance.now(),
    });
    this.#election = election;
    cleanup.add(() => this.#forwarder.close());
    cleanup.add(() => election.resign());
    cleanup.spawn((signal) => election.run(signal));
    return election;
  }

  /** Passes the call on, unless this replica has to answer it itself. */
  divert(request: IncomingMessage, response: ServerResponse): Promise<void> | undefined {
    const tenure = this.#election?.tenure;
    if (!tenure || tenure.isOurs) return undefined;
    if (request.headers[forwardedHeader]) {
      return Promise.reject(new ApiError("ServiceUnavailable", "the leader has just changed"));
    }
    const authorization = this.#parts.tokens.onBehalfOf(request.headers.authorization);
    return this.#forwarder.forward(request, response, tenure, authorization);
  }
}
