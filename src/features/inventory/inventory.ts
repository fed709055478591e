import { OpenStack } from "../../adapters/openstack/client.ts";
import type { Cloud } from "../../adapters/openstack/cloud.ts";
import { Nova } from "../../adapters/openstack/nova.ts";
import { Placement } from "../../adapters/openstack/placement.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import type { Hypervisor } from "../../core/resources/hypervisor.ts";
import { countOf } from "../../core/text.ts";
import type { Log } from "../../runtime/log.ts";
import type { MirrorStatus } from "../../runtime/mirror.ts";
import { repeat } from "../../runtime/timing.ts";
import { ClaimWatch } from "./claim-watch.ts";
import { Follower } from "./follower.ts";
import type { Pace } from "./reader.ts";
import { type Entry, Register } from "./register.ts";
import { Sync, type SyncPorts } from "./sync.ts";
import { Trust } from "./trust.ts";

type Parts = Pick<SyncPorts, "store" | "caughtUpWith"> &
  Readonly<{
    /** Without one, what an earlier run left behind is stale. */
    cloud: Cloud | undefined;
    ledger: Pick<Ledger<unknown>, "setSilent" | "claims" | "claim" | "release" | "reportOf">;
    pace: Pace;
    staleMs: number;
    claimMs: number;
    log: Log;
  }>;

/** The plugin waits one second for the whole call, so this has to be well below that. */
const secondLookMs = 600;

/** Fills Hypervisors from Nova and Placement. `notice` takes every one; only `run` writes. */
export class Inventory {
  readonly #parts: Parts;
  readonly #register = new Register();
  readonly #trust: Trust;
  #follower: Follower | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#trust = new Trust(parts.ledger, parts.staleMs);
  }

  /** What keeps Berth from answering at all. */
  get obstacle(): string | undefined {
    if (!this.#parts.cloud || this.#follower?.hasSynced) return undefined;
    const failure = this.#follower?.failure;
    return failure ? `cannot read the cloud: ${failure}` : "the cloud is still being read";
  }

  /** Undefined when there is no cloud, and nothing left of one. */
  get status(): MirrorStatus | undefined {
    const blank = { kind: "OpenStack", synced: false, objects: 0 };
    if (this.#parts.cloud) return { ...blank, ...this.#follower?.status };
    const objects = this.#trust.doubtedCount;
    const problem = `nothing updates ${countOf(objects, "host")} from Nova; give --cloud`;
    return objects > 0 ? { ...blank, objects, problem } : undefined;
  }

  notice(name: string, hypervisor: Hypervisor | undefined): void {
    const before = this.#register.entries.get(name);
    this.#register.notice(name, hypervisor);
    const entry = this.#register.entries.get(name);
    const host = entry && this.#dependent(entry);
    if (host !== undefined) this.#trust.judge(host, performance.now());
    else if (before && this.#dependent(before) !== undefined) this.#reviewTrust();
  }

  /**
   * Nova has offered hosts that Berth would refuse, and may know better: room freed or a trait
   * set a moment ago. Returns why Berth cannot tell, if the cloud cannot be read.
   */
  async secondLook(offered: readonly string[]): Promise<string | undefined> {
    await this.#follower?.catchUp(offered, secondLookMs);
    const failure = this.#follower?.failure;
    return failure && `the cloud cannot be read: ${failure}`;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { cloud, ledger, pace, staleMs, claimMs, log } = this.#parts;
    if (!cloud) return;
    const client = new OpenStack(cloud);
    signal.addEventListener("abort", () => client.close(), { once: true });
    const [nova, placement] = [new Nova(client), new Placement(client)];
    const extensionMs = Math.max(claimMs, pace.pollMs * 10);
    this.#follower = new Follower({
      sync: new Sync({ ...this.#parts, nova, placement, register: this.#register }, pace),
      claims: new ClaimWatch({ nova, ledger, extensionMs, lingerMs: pace.pollMs / 2, log }),
      onPass: (inStep, startedAt) => {
        this.#trust.vouch(inStep, startedAt);
        this.#reviewTrust();
      },
      pace,
      log,
    });
    await Promise.all([
      this.#follower.run(signal),
      repeat(Math.min(staleMs / 4, 1000), signal, () => this.#reviewTrust()),
    ]);
    this.#follower = undefined;
    this.#trust.forget();
  }

  /** The host's name, if it cannot be judged without the inventory. */
  #dependent({ host, isOurs }: Entry): string | undefined {
    return isOurs || this.#parts.cloud ? host : undefined;
  }

  #reviewTrust(): void {
    const hosts = [...this.#register.entries.values()].flatMap((it) => this.#dependent(it) ?? []);
    this.#trust.review(new Set(hosts), performance.now());
  }
}
