import { setMaxListeners } from "node:events";
import { hasReason } from "../../adapters/store/api-error.ts";
import type { Ref, Store } from "../../adapters/store/store.ts";
import { messageOf } from "../../core/problems.ts";
import type { Resource } from "../../core/resources/kind.ts";
import { leaseKind, microTime } from "../../core/resources/lease.ts";
import type { Log } from "../log.ts";
import { repeat } from "../timing.ts";

const urlAnnotation = "berth/url";
const certificateAnnotation = "berth/certificate";

/** Who a replica is, and how the others reach it. */
type Holder = Readonly<{
  identity: string;
  url: string | undefined;
  /** The PEM that it serves HTTPS with. */
  certificate: string | undefined;
}>;

/** A replica's time in office. The signal aborts when that is over, or no longer sure. */
export type Tenure = Holder & Readonly<{ isOurs: boolean; signal: AbortSignal }>;

type Candidacy = Readonly<{
  /** With deadlines well below the lease's length. */
  store: Pick<Store, "get" | "create" | "replace">;
  name: string;
  namespace: string;
  leaseMs: number;
  /** No two live processes share one, so a restart may take its Lease straight back. */
  identity: string;
  url: string;
  certificate: string | undefined;
  log: Log;
  /** Monotonic, and going on while the process is frozen. */
  now(): number;
}>;

/**
 * Elects one replica through a Lease. Each judges by its own clock how long the Lease has been
 * unchanged, so clocks need not agree. Safety does not rest on this: the journal's epoch does that.
 */
export class Election {
  readonly #self: Candidacy;
  readonly #ref: Ref;
  #seen: Readonly<{ version: string | undefined; at: number }> = { version: undefined, at: 0 };
  #tenure: Tenure | undefined;
  #end = new AbortController();
  #validUntil = 0;
  #problem: string | undefined;

  constructor(self: Candidacy) {
    this.#self = self;
    this.#ref = { kind: leaseKind, name: self.name, namespace: self.namespace };
  }

  get tenure(): Tenure | undefined {
    if (this.#tenure && this.#self.now() >= this.#validUntil) this.#vacate();
    return this.#tenure;
  }

  /** Why the Lease cannot be read or written. */
  get problem(): string | undefined {
    return this.#problem;
  }

  run(signal: AbortSignal): Promise<void> {
    return repeat(this.#self.leaseMs / 10, signal, () => this.vote());
  }

  /** One round: renews the Lease, takes it if it is free, or learns who has it. */
  async vote(): Promise<void> {
    try {
      await this.#contend();
      this.#problem = undefined;
    } catch (error) {
      if (hasReason(error, "Conflict", "AlreadyExists")) return;
      if (!this.#problem) this.#self.log.warn({ cause: messageOf(error) }, "cannot use the Lease");
      this.#problem = messageOf(error);
    }
  }

  /** Lets another replica take over at once. Call it when `run` has ended. */
  async resign(): Promise<void> {
    const wasOurs = this.tenure?.isOurs;
    this.#vacate();
    if (!wasOurs) return;
    const { store, identity, log } = this.#self;
    try {
      const stored = await store.get(this.#ref);
      const { spec } = leaseKind.schema.parse(stored);
      if (!stored || spec?.holderIdentity !== identity) return;
      await store.replace(leaseKind, { ...stored, spec: { ...spec, holderIdentity: "" } });
    } catch (error) {
      log.warn({ cause: messageOf(error) }, "cannot give the Lease back; it will run out");
    }
  }

  async #contend(): Promise<void> {
    const { store, identity, leaseMs, now } = this.#self;
    const began = now();
    const stored = await store.get(this.#ref);
    const { metadata, spec } = stored ? leaseKind.schema.parse(stored) : {};
    if (metadata?.resourceVersion !== this.#seen.version) {
      this.#seen = { version: metadata?.resourceVersion, at: now() };
    }
    const holder = spec?.holderIdentity;
    const runsOutAt = this.#seen.at + (spec?.leaseDurationSeconds ?? 0) * 1000;
    if (holder && holder !== identity && now() < runsOutAt) {
      const { [urlAnnotation]: url, [certificateAnnotation]: pem } = metadata?.annotations ?? {};
      return this.#seat({ identity: holder, url, certificate: pem || undefined }, runsOutAt);
    }
    const bid = this.#bid(stored);
    await (stored ? store.replace(leaseKind, bid) : store.create(leaseKind, bid));
    // It steps down before the others may step up.
    this.#seat(this.#self, began + 0.8 * leaseMs);
  }

  #bid(stored: Resource | undefined): Resource {
    const { name, namespace, identity, url, certificate = "", leaseMs } = this.#self;
    const before = stored && leaseKind.schema.parse(stored).spec;
    const time = microTime(Date.now());
    const takeover = { acquireTime: time, leaseTransitions: (before?.leaseTransitions ?? -1) + 1 };
    const annotations = {
      ...stored?.metadata.annotations,
      [urlAnnotation]: url,
      [certificateAnnotation]: certificate,
    };
    return {
      apiVersion: leaseKind.apiVersion,
      kind: leaseKind.kind,
      metadata: { ...stored?.metadata, name, namespace, annotations },
      spec: {
        ...(before?.holderIdentity === identity ? before : takeover),
        holderIdentity: identity,
        leaseDurationSeconds: Math.ceil(leaseMs / 1000),
        renewTime: time,
      },
    };
  }

  #seat({ identity, url, certificate }: Holder, validUntil: number): void {
    const { tenure } = this;
    if (tenure?.identity !== identity || tenure.certificate !== certificate) {
      this.#vacate();
      const isOurs = identity === this.#self.identity;
      this.#end = new AbortController();
      // Each call that is being passed on listens to it.
      setMaxListeners(0, this.#end.signal);
      this.#tenure = { identity, url, certificate, isOurs, signal: this.#end.signal };
      this.#self.log.info({ leader: identity }, isOurs ? "elected" : "following");
    }
    this.#validUntil = validUntil;
  }

  #vacate(): void {
    this.#tenure = undefined;
    this.#end.abort();
  }
}
