import type { Appraisal } from "../../core/domains/vms/moving/appraisal.ts";
import type { VmTerms } from "../../core/domains/vms/vm.ts";
import type { Move } from "../../core/ledger/holds.ts";
import type { Board } from "../../core/planner/plan.ts";
import { attempt } from "../../core/planner/trial.ts";
import { quote } from "../../core/problems.ts";
import { type Descheduling, deschedulingLabels } from "../../core/resources/descheduling.ts";
import { findCondition } from "../../core/resources/fields.ts";
import type { MoverParts } from "./parts.ts";
import { hostType, refType, requestOwner } from "./records.ts";
import { cancelled, failed, type Outcome, type Report, waitingFor } from "./report.ts";
import { freshTarget } from "./target.ts";

/**
 * Takes up an open Descheduling that has no hold. Returns what its status shall say, or nothing
 * once it has become a move like any other, or is gone.
 */
export async function takeUp(
  parts: MoverParts,
  record: Descheduling,
  signal: AbortSignal,
): Promise<Report | undefined> {
  const { scheduler, appraiser, cloud, records, policy, log } = parts;
  const { metadata, spec } = record;
  if (hadHold(record)) {
    // A leader that has been replaced knows nothing of the new holds, and fails this commit.
    await scheduler.amend(() => {});
    return cancelled(`was cancelled by ${spec.berth?.owner ?? "its owner"}`);
  }
  const fault = faultIn(record);
  if (fault || !spec.ref) return fault ?? failed("MissingRef", "spec.ref must name a VM");
  if (policy.ban && !isDryRun(record)) return waitingFor(policy.ban);

  const vm = spec.ref;
  const sighting = await cloud?.look(vm, signal);
  if (sighting && !sighting.guest) {
    log.info({ descheduling: metadata.name, vm }, "deleting a Descheduling: there is no such VM");
    await records.delete(record);
    return undefined;
  }
  const source = sighting ? sighting.guest?.host : scheduler.ledger.view().hostsRunning(vm)[0];
  if (source === undefined) return failed("VMNotActive", "the VM is on no host");
  if (spec.prevHost && spec.prevHost !== source) {
    return failed("VMNotOnExpectedHost", `the VM is on ${source}, not on ${spec.prevHost}`);
  }
  const allowCold = spec.berth?.allowCold;
  const appraisal = await appraiser.survey({ signal, allowCold }).vm(vm, source);
  return scheduler.amend((board) => {
    const other = board.ledger.moves.get(vm);
    if (other) return failed("AlreadyMoving", `${other.owner} is moving the VM already`);
    const result = holdFor(board, record, appraisal, parts.lastResort());
    if ("phase" in result) return result;
    if (isDryRun(record)) {
      const message = `would move from ${source} to ${result.host}`;
      return { phase: "DryRun", reason: "DryRun", message };
    }
    board.ledger.hold(result);
    return undefined;
  });
}

function holdFor(
  board: Board<VmTerms>,
  { metadata, spec }: Descheduling,
  appraisal: Appraisal,
  lastResort: ReadonlySet<string>,
): Move | Report {
  if (appraisal.kind === "gone") return waitingFor("the VM's host to report it");
  if (appraisal.kind === "blocked") {
    const { message } = appraisal.blocker;
    return appraisal.isPassing
      ? waitingFor(`the VM, which ${message}`)
      : failed("VMCannotMove", `the VM ${message}`);
  }
  const { targetHost, reason = "", berth } = spec;
  const result = targetHost
    ? attempt(board, appraisal.item, targetHost)
    : freshTarget(board, appraisal.item, { lastResort, failedOn: [] });
  if (!result.ok) return failed("NoValidHost", result.why);
  return {
    ...result.move,
    ...{ owner: requestOwner + metadata.name, requestId: metadata.uid ?? "", reason },
    ...{ isPinned: Boolean(targetHost), allowCold: berth?.allowCold },
    progress: { isRecorded: true },
  };
}

/** A hold ends only after its Descheduling, unless its owner cancels it. */
export function hadHold({ metadata, status }: Descheduling): boolean {
  const isPlanned = metadata.labels?.[deschedulingLabels.plan] !== undefined;
  return isPlanned || findCondition(status, "InProgress")?.status === "True";
}

export function isDryRun({ metadata }: Descheduling): boolean {
  return metadata.labels?.[deschedulingLabels.dryRun] === "true";
}

function faultIn({ spec }: Descheduling): Outcome | undefined {
  const unsupported = (field: "refType" | "prevHostType", reason: string, wanted: string) =>
    spec[field] && spec[field] !== wanted
      ? failed(reason, `spec.${field} must be ${wanted}, not ${quote(spec[field])}`)
      : undefined;
  return (
    unsupported("refType", "UnsupportedRefType", refType) ??
    unsupported("prevHostType", "UnsupportedPrevHostType", hostType)
  );
}
