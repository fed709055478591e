import { formatDuration } from "../../core/duration.ts";
import type { Move, Progress } from "../../core/ledger/holds.ts";
import { countOf } from "../../core/text.ts";
import type { Guest, Migration, Sighting } from "./cloud.ts";
import { type MovePolicy, polls } from "./policy.ts";
import {
  cancelled,
  cancelledInTime,
  failed,
  type Outcome,
  type Standing,
  waitingFor,
} from "./report.ts";

export type Situation = Readonly<{
  move: Move;
  /** Undefined if there is no cloud, or no need to ask it. */
  sighting: Sighting | undefined;
  /** What it waits for in the queue. */
  awaited: string | undefined;
  /** Where the ledger shows the VM. */
  shownOn: readonly string[];
  policy: MovePolicy;
  now: number;
}>;

/** An attempt is over, and the VM is where it was. One that the cloud never began is `isFree`. */
export type Setback = Readonly<{
  kind: "setback";
  cause: string;
  isFree?: boolean;
  migration?: Migration;
}>;

export type Step =
  | Readonly<{ kind: "wait"; standing: Standing }>
  | Readonly<{ kind: "rest"; awaited: string }>
  | Readonly<{ kind: "start" | "confirm" | "land" | "forget" }>
  | Readonly<{ kind: "expire"; abort: Migration | undefined }>
  | Readonly<{ kind: "end"; outcome: Outcome }>
  | Setback;

/**
 * The whole life of a move. It reads only the hold and what the cloud says, so a mover that has
 * just taken over goes on like the one before it.
 *
 *     Waiting ──start──► Migrating ──► (Confirming) ──land──► Arriving ──► Succeeded
 *      │  ▲                 │  │
 *      │  └─────setback─────┘  └──expire──► Failed
 *      └──► Failed, Cancelled
 */
export function nextStep(situation: Situation): Step {
  const { move, sighting } = situation;
  if (sighting && !sighting.guest) return { kind: "forget" };
  const call = move.progress?.call;
  if (!call) return beforeCall(situation);
  if (!sighting?.guest) return wait("Migrating", "cannot be followed without a cloud");
  return afterCall(situation, sighting.guest, ownMigration(move, call, sighting));
}

/** Leaves the turn to others, until the deadline. */
export function stuck(
  { move, policy, now }: Pick<Situation, "move" | "policy" | "now">,
  awaited: string,
): Step {
  if (now - (move.progress?.stuckSince ?? now) <= policy.deadlineMs) {
    return { kind: "rest", awaited };
  }
  return end(overdue(`waited for ${formatDuration(policy.deadlineMs)} for ${awaited}`));
}

/** In polls. A target that has refused twice will hardly take the VM a moment later. */
export function restAfter(
  { host, progress }: Move,
  { isFree }: Setback,
  policy: MovePolicy,
): number {
  const { failedOn = [] } = progress ?? {};
  const isRetried = !isFree && failedOn.length + 1 < policy.maxAttempts;
  return isRetried && failedOn.includes(host) ? polls.refusedAgain : polls.rest;
}

function beforeCall(situation: Situation): Step {
  const { move, sighting, awaited, policy, now } = situation;
  const { failedOn = [], lastError, landedAt, stuckSince = now } = move.progress ?? {};
  const guest = sighting?.guest;
  if (move.isCancelled) return end(cancelledInTime);
  if (failedOn.length >= policy.maxAttempts) {
    const message = `gave up after ${countOf(failedOn.length, "attempt")}: ${lastError}`;
    return end(failed("LiveMigrationFailed", message));
  }
  // Without a cloud to ask, the hosts' reports are the only evidence.
  const hosts = guest ? [guest.host] : situation.shownOn;
  const hasLeft = guest?.state !== "busy" && !hosts.includes(move.source);
  if (hasLeft || landedAt !== undefined) {
    const byOthers = cancelled(`the VM has left ${move.source} by other means`);
    return arrive(situation, hosts.includes(move.host) ? succeeded(move, move.host) : byOthers);
  }
  if (awaited !== undefined || !guest) {
    return { kind: "wait", standing: waitingFor(awaited ?? "its turn") };
  }
  if (guest.state === "busy") return stuck(situation, `the VM, which is ${guest.status}`);
  if (guest.state === "unfit") return end(failed("VMNotActive", `the VM is ${guest.status}`));
  const isCallInVain = lastError !== undefined && now - stuckSince > policy.deadlineMs;
  return isCallInVain ? end(overdue(`could not start: ${lastError}`)) : { kind: "start" };
}

/** Right after the call, the newest row may still be an earlier migration's. */
function ownMigration(move: Move, call: NonNullable<Progress["call"]>, { migrations }: Sighting) {
  const candidates = migrations.filter(
    ({ id, method, target = move.host }) =>
      !call.earlier.includes(id) && method === call.method && target === move.host,
  );
  return candidates.toSorted((a, b) => b.createdAt - a.createdAt)[0];
}

function afterCall(situation: Situation, guest: Guest, migration: Migration | undefined): Step {
  const { move, policy, now } = situation;
  const { source, startedAt = now } = move;
  if (migration?.state === "unconfirmed") {
    if (policy.ban) return wait("Confirming", waitingFor(policy.ban).message);
    if (!isOutOfPatience(situation, move.progress?.overdueSince)) {
      return isNewlyOverdue(situation) ? { kind: "expire", abort: undefined } : { kind: "confirm" };
    }
  }
  const hasEnded = migration?.state === "done" || migration?.state === "failed";
  if (migration ? !hasEnded : guest.state === "busy") return underWay(situation, migration);

  if (guest.host !== source) {
    if (migration?.state !== "failed" && guest.host) {
      return arrive(situation, succeeded(move, guest.host));
    }
    const message = `the VM has left ${source}, but not cleanly: it is ${guest.status}`;
    return arrive(situation, { ...failed("LiveMigrationFailed", message), newHost: guest.host });
  }
  if (move.progress?.overdueSince !== undefined) {
    return end(overdue(`ran for over ${formatDuration(policy.deadlineMs)}, and was aborted`));
  }
  if (migration) {
    const cause = `the migration to ${move.host} ended as ${migration.status}`;
    if (migration.state === "failed") return { kind: "setback", cause, migration };
    return { kind: "setback", cause: `${cause}, but the VM is still on ${source}` };
  }
  if (now - startedAt < polls.lostCall * policy.pollMs) return underWay(situation, undefined);
  return { kind: "setback", cause: "the call to the cloud left no trace", isFree: true };
}

function underWay(situation: Situation, migration: Migration | undefined): Step {
  const { move, policy } = situation;
  if (isNewlyOverdue(situation)) {
    const abort = migration?.method === "live" && !policy.ban ? migration : undefined;
    return { kind: "expire", abort };
  }
  const status = migration?.status ?? "not listed yet";
  if (!isOutOfPatience(situation, move.progress?.overdueSince)) {
    return wait("Migrating", `the migration to ${move.host} is ${status}`);
  }
  const limit = formatDuration(policy.deadlineMs);
  return end(overdue(`after ${limit} the migration is ${status}, and needs an operator`));
}

/** The room stays held until the ledger has caught up, so that nobody else is given it. */
function arrive(situation: Situation, outcome: Outcome): Step {
  const { move, shownOn } = situation;
  const { newHost } = outcome;
  const isShown = !shownOn.includes(move.source) && (!newHost || shownOn.includes(newHost));
  if (isShown || isOutOfPatience(situation, move.progress?.landedAt)) return end(outcome);
  if (move.progress?.landedAt === undefined) return { kind: "land" };
  return wait("Arriving", `has left ${move.source}, and waits for the hosts to report that`);
}

function isNewlyOverdue({ move, policy, now }: Situation): boolean {
  const { startedAt = now, progress } = move;
  return progress?.overdueSince === undefined && now - startedAt > policy.deadlineMs;
}

function isOutOfPatience({ policy, now }: Situation, since = now): boolean {
  return now - since > polls.patience * policy.pollMs;
}

function succeeded({ source }: Move, newHost: string): Outcome {
  const message = `moved from ${source} to ${newHost}`;
  return { phase: "Succeeded", reason: "DeschedulingSucceeded", message, newHost };
}

const overdue = (message: string) => failed("DeadlineExceeded", message);

const end = (outcome: Outcome): Step => ({ kind: "end", outcome });

const wait = (phase: Standing["phase"], message: string): Step => ({
  kind: "wait",
  standing: { phase, message },
});
