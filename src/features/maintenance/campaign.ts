import { Unreachable } from "../../adapters/kubernetes/client.ts";
import { hasReason } from "../../adapters/store/api-error.ts";
import { messageOf } from "../../core/problems.ts";
import { findCondition } from "../../core/resources/fields.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";
import { pause } from "../../runtime/timing.ts";
import type { DrainClient } from "./drain-client.ts";
import { type Work, workOn } from "./host-work.ts";
import { newsOf } from "./narration.ts";
import { phaseOf } from "./request.ts";

/**
 *     waiting ──► empty ──► working ──► reopening ──► done
 *        └─► withdrawn         └─► failed
 */
export type Stage = "waiting" | "empty" | "working" | "reopening" | "done" | "failed" | "withdrawn";

type Parts = Readonly<{
  client: DrainClient;
  /** Without any, a host stays empty until somebody ends its maintenance. */
  work: Work | undefined;
  say(host: string, text: string): void;
  onProgress(text: string): void;
  signal: AbortSignal;
}>;

const pollMs = 250;

/** Follows the requests for some hosts. The server's budgets set the pace. */
export class Campaign {
  readonly stages: Map<string, Stage>;
  readonly #parts: Parts;
  readonly #told = new Set<string>();
  readonly #working: Promise<void>[] = [];
  #isHalted = false;

  constructor(hosts: readonly string[], parts: Parts) {
    this.stages = new Map(hosts.map((host) => [host, "waiting"]));
    this.#parts = parts;
  }

  hostsAt(...stages: readonly Stage[]): string[] {
    return [...this.stages].flatMap(([host, stage]) => (stages.includes(stage) ? host : []));
  }

  /** Until no host is left to follow, or the signal aborts. */
  async run(): Promise<void> {
    const { signal } = this.#parts;
    while (!signal.aborted && this.hostsAt("waiting", "working", "reopening").length > 0) {
      const start = performance.now();
      await this.#look().catch((error: unknown) => {
        if (!(error instanceof Unreachable || hasReason(error, "ServiceUnavailable"))) throw error;
        this.#say("server", `will try again: ${messageOf(error)}`);
      });
      await pause(Math.min(Math.max(pollMs, (performance.now() - start) * 5), 5000), signal);
    }
    await Promise.all(this.#working);
  }

  async #look(): Promise<void> {
    const { client, onProgress } = this.#parts;
    const requests = await client.requests();
    if (this.#isHalted) {
      const unbegun = this.hostsAt("waiting");
      await client.withdraw(unbegun.flatMap((host) => requests.get(host) ?? []));
      for (const host of unbegun) this.stages.set(host, "withdrawn");
    }
    await client.withdraw(
      this.hostsAt("reopening").flatMap((host) => {
        const request = requests.get(host);
        return request && !request.metadata.deletionTimestamp ? request : [];
      }),
    );
    for (const host of this.hostsAt("reopening", "empty")) {
      if (!requests.has(host)) this.#enter(host, "done", "is open again");
    }
    for (const host of this.hostsAt("waiting")) {
      const request = requests.get(host);
      if (request) this.#follow(request);
      else this.#enter(host, "withdrawn", "its request was deleted");
    }
    const moves = this.hostsAt("waiting").flatMap(
      (it) => requests.get(it)?.status?.berth?.moves ?? [],
    );
    const moved = moves.filter(({ state }) => state === "done").length;
    const hosts = `${this.hostsAt("empty", "done").length} of ${this.stages.size} hosts done`;
    onProgress(moves.length > 0 ? `${hosts}, ${moved} of ${moves.length} moves` : hosts);
  }

  #follow(request: NodeMaintenance): void {
    const { work } = this.#parts;
    const host = request.spec.nodeName;
    for (const text of newsOf(request)) this.#say(host, text);
    if (isStuck(request)) this.#fail(host, "its drain has failed");
    if (phaseOf(request) !== "Ready" || request.metadata.deletionTimestamp) return;
    if (!work) this.stages.set(host, "empty");
    else if (!this.#isHalted) this.#working.push(this.#work(request, work));
  }

  async #work(request: NodeMaintenance, work: Work): Promise<void> {
    const { client, signal } = this.#parts;
    const host = request.spec.nodeName;
    const say = (text: string) => this.#say(host, text);
    this.stages.set(host, "working");
    const failure = await workOn(host, work, { client, say, signal });
    if (signal.aborted) return;
    if (!failure) return this.#enter(host, "reopening", "is back");
    await client.setFailure(request, failure).catch((error) => say(messageOf(error)));
    this.#fail(host, failure);
  }

  #fail(host: string, why: string): void {
    this.#isHalted = true;
    this.#enter(host, "failed", `${why}, and it stays closed`);
  }

  #enter(host: string, stage: Stage, text: string): void {
    this.stages.set(host, stage);
    this.#say(host, text);
  }

  #say(host: string, text: string): void {
    const key = `${host} ${text}`;
    if (!this.#told.has(key)) this.#parts.say(host, text);
    this.#told.add(key);
  }
}

/** Nothing more will happen without a person. */
function isStuck(request: NodeMaintenance): boolean {
  const { metadata, status } = request;
  if (phaseOf(request) === "DrainFailed") {
    return findCondition(status, "Failed")?.observedGeneration === metadata.generation;
  }
  // A slot may stay held for as long as the VM in it does.
  const open =
    status?.berth?.moves?.filter((it) => it.subject === "workload" && it.state !== "done") ?? [];
  return open.length > 0 && open.every(({ state }) => state === "failed");
}
