import { z } from "zod";
import type { ApiClient } from "../../adapters/kubernetes/client.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import type { Offer, Shadow } from "../../core/engine/request.ts";
import type { Terms } from "../../core/engine/step.ts";
import { messageOf } from "../../core/problems.ts";
import type { ShadowExemption } from "../../core/resources/shadow-exemption.ts";
import type { Log } from "../../runtime/log.ts";
import type { Call, Scheduler, SchedulerReply } from "../../runtime/scheduler/scheduler.ts";

/** Another scheduler, whose answer counts in place of the caller's own order. */
export type Peer = Readonly<{ client: Pick<ApiClient, "json">; path: string }>;

// Cortex writes an empty list as null.
const peerAnswer = z.object({ hosts: z.array(z.string()).nullable() });

/** Best first, and ties as they came. */
function callerOrder({ names, weights }: Offer): string[] {
  const order = names.map((_, at) => at).sort((a, b) => (weights[b] ?? 0) - (weights[a] ?? 0));
  return order.map((at) => names[at] ?? "");
}

/** The projects that get Berth's own answer, in every domain. */
export class Exemptions {
  readonly #projects = new Map<string, readonly string[]>();

  set(name: string, exemption: ShadowExemption | undefined): void {
    if (exemption) this.#projects.set(name, exemption.spec.projects);
    else this.#projects.delete(name);
  }

  cover(project = ""): boolean {
    return [...this.#projects.values()].some((it) => it.includes("*") || it.includes(project));
  }
}

/** Lets someone else's choice stand, and journals what Berth would have done. */
export class ShadowMode<T extends Terms> {
  readonly #scheduler: Pick<Scheduler<T>, "place">;
  readonly #peer: Peer | undefined;
  readonly #log: Log;
  readonly #exemptions: Exemptions;
  #lastFailure: string | undefined;

  constructor(
    scheduler: Pick<Scheduler<T>, "place">,
    peer: Peer | undefined,
    exemptions: Exemptions,
    log: Log,
  ) {
    this.#scheduler = scheduler;
    this.#peer = peer;
    this.#exemptions = exemptions;
    this.#log = log;
  }

  /** Nothing if the call is Berth's own to answer. `read` throws on a body that Berth cannot read. */
  answer(body: unknown, read: () => Call<T>): Promise<SchedulerReply> | undefined {
    let call: Call<T> | undefined;
    try {
      call = read();
    } catch (error) {
      if (!this.#peer) throw error;
      this.#warn(error);
    }
    if (call && this.#exemptions.cover(call.request.workload.project)) return undefined;
    if (this.#peer) return this.#askPeer(this.#peer, body, call);
    return call?.request.offer && this.#echo(call, call.request.offer);
  }

  async #echo(call: Call<T>, offer: Offer): Promise<SchedulerReply> {
    const hosts = callerOrder(offer);
    const decisionId = await this.#record(call, { source: "caller", choice: hosts[0] });
    return { hosts, decisionId, isShadow: true };
  }

  async #askPeer({ client, path }: Peer, body: unknown, call?: Call<T>): Promise<SchedulerReply> {
    let hosts: string[];
    try {
      hosts = peerAnswer.parse(await client.json({ method: "POST", path, body })).hosts ?? [];
    } catch (error) {
      // The caller now falls back on its own order, as it would have without Berth in between.
      if (call?.request.offer) await this.#echo(call, call.request.offer);
      const cause = error instanceof z.ZodError ? "it gave no list of hosts" : messageOf(error);
      throw new ApiError("ServiceUnavailable", `the scheduler at --compare-url failed: ${cause}`);
    }
    const decisionId = call && (await this.#record(call, { source: "peer", choice: hosts[0] }));
    return { hosts, decisionId, isShadow: false };
  }

  /** Whatever goes wrong in Berth, the answer is not Berth's to spoil. */
  async #record(call: Call<T>, shadow: Shadow): Promise<string | undefined> {
    try {
      const request = { ...call.request, shadow };
      const { decision } = await this.#scheduler.place({ ...call, request });
      this.#lastFailure = undefined;
      return decision.id;
    } catch (error) {
      this.#warn(error);
      return undefined;
    }
  }

  #warn(error: unknown): void {
    const cause = messageOf(error);
    if (cause !== this.#lastFailure) this.#log.warn({ cause }, "calls go by unrecorded");
    this.#lastFailure = cause;
  }
}
