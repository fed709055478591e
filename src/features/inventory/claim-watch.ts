import type { Nova } from "../../adapters/openstack/nova.ts";
import type { Claim } from "../../core/ledger/holds.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { mapFew } from "../../core/turns.ts";
import type { Log } from "../../runtime/log.ts";
import { fateOf } from "./claim-fate.ts";

type Parts = Readonly<{
  nova: Nova;
  ledger: Pick<Ledger<unknown>, "claims" | "claim" | "release" | "reportOf">;
  /** How far ahead a claim's end is put while its build or migration runs. */
  extensionMs: number;
  /** Most claims end by themselves within this time. */
  lingerMs: number;
  log: Log;
}>;

const askedPerRound = 40;

/** Asks Nova about the servers of lingering claims, and ends or extends those claims. */
export class ClaimWatch {
  readonly #parts: Parts;
  readonly #askedAt = new WeakMap<Claim, number>();

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  /** The `touched` servers go first, and then those that have waited longest. */
  async review(touched: ReadonlySet<string>, signal: AbortSignal) {
    const madeBefore = Date.now() - this.#parts.lingerMs;
    const isTouched = (claim: Claim) => touched.has(claim.workloadId);
    const turnOf = (claim: Claim) => (isTouched(claim) ? -1 : (this.#askedAt.get(claim) ?? 0));
    // A claim from any other caller has an id that Nova has never heard of.
    const due = [...this.#parts.ledger.claims.values()]
      .filter((it) => it.vetted && (isTouched(it) || (it.madeAt ?? 0) <= madeBefore))
      .sort((a, b) => turnOf(a) - turnOf(b));
    await mapFew(due.slice(0, askedPerRound), 2, (claim) => this.#review(claim, signal));
  }

  async #review(claim: Claim, signal: AbortSignal): Promise<void> {
    const { nova, ledger, extensionMs, log } = this.#parts;
    const { workloadId, host, intent, madeAt = 0 } = claim;
    const isOpen = () => !signal.aborted && ledger.claims.get(workloadId) === claim;
    if (!isOpen()) return;
    this.#askedAt.set(claim, Date.now());
    const isMove = intent !== "create";
    const server = await nova.server(workloadId, signal);
    const [migration] =
      server && isMove ? await nova.migrations({ instance_uuid: workloadId }, signal) : [];
    if (!isOpen()) return;
    const now = nova.api.now();
    const isUnreported = server?.host === host && !ledger.reportOf(host)?.workloads.has(workloadId);
    const claimedAt = now - (Date.now() - madeAt);
    const fate = fateOf({ server, migration, isMove, isUnreported, now, claimedAt });
    if (fate.kind === "release") {
      ledger.release(workloadId);
      log.info({ workload: workloadId, host, why: fate.why }, "released a claim");
    } else if (fate.kind === "extend" && claim.expiresAt - Date.now() < extensionMs / 2) {
      ledger.claim({ ...claim, expiresAt: Date.now() + extensionMs });
    }
  }
}
