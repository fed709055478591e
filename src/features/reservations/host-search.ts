import { hasReason } from "../../adapters/store/api-error.ts";
import { reservedVm } from "../../core/domains/vms/reserved-vm.ts";
import { type Seat, slotKeysOf } from "../../core/domains/vms/slots.ts";
import type { Vm, VmTerms } from "../../core/domains/vms/vm.ts";
import type { Explanation } from "../../core/engine/explanation.ts";
import { trueAccounting } from "../../core/engine/step.ts";
import type { Amounts } from "../../core/ledger/amounts.ts";
import { chargeHost, outsider } from "../../core/ledger/charge.ts";
import { fitting } from "../../core/ledger/fit.ts";
import { hostNamed } from "../../core/ledger/fleet.ts";
import type { Host } from "../../core/ledger/host.ts";
import type { Ledger } from "../../core/ledger/ledger.ts";
import { whyNowhere } from "../../core/planner/trial.ts";
import { InvalidInput, messageOf } from "../../core/problems.ts";
import type { Reservation } from "../../core/resources/reservation.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";

type Rehearsal = ReturnType<Scheduler<VmTerms>["rehearse"]>;

export type Search =
  | Readonly<{ seat: Seat; rehearsal: Rehearsal }>
  | Readonly<{ seat?: undefined; rehearsal?: Rehearsal; reason: string; message: string }>;

/** Asks the pipeline about each favoured host, and then about the fleet. It changes nothing. */
export function searchHost(
  scheduler: Scheduler<VmTerms>,
  reservation: Reservation,
  pipeline: string,
  favoured: readonly string[],
): Search {
  const workload = reservedVm(reservation);
  const ask = (host?: string) =>
    scheduler.rehearse({
      pipeline,
      request: {
        ...{ workload, mode: "preview", accounting: trueAccounting, limit: 1, sandboxed: false },
        offer: host === undefined ? undefined : { names: [host], weights: [0] },
      },
    });
  let rehearsal: Rehearsal;
  try {
    rehearsal = favoured.map(ask).find(({ decision }) => decision.host) ?? ask();
  } catch (error) {
    if (!(error instanceof InvalidInput || hasReason(error, "ServiceUnavailable"))) throw error;
    return { reason: "PipelineNotReady", message: messageOf(error) };
  }
  const { host, explanation } = rehearsal.decision;
  if (host === undefined)
    return { rehearsal, reason: "NoHostsFound", message: whatIsShort(explanation) };
  return { rehearsal, seat: { host, charge: chargeAmid(scheduler.ledger, workload, host) } };
}

function whatIsShort(explanation: Explanation): string {
  if (explanation.candidates === 0) return "there is no host to choose from";
  const [nearest] = explanation.misses;
  if (!nearest?.findings[0]) return whyNowhere(explanation);
  const findings = nearest.findings.map(({ text }) => text).join("; ");
  return `no host can take it; the nearest is ${nearest.host}: ${findings}`;
}

function chargeAmid(ledger: Ledger<unknown>, workload: Vm, name: string): Amounts | undefined {
  if (workload.cells.length === 0) return undefined;
  const fleet = ledger.view({ ...outsider, workload, keys: slotKeysOf(workload, false) });
  return chargeOn(hostNamed(fleet, name), workload);
}

/** For a slot that has its host without a search: what its VM would take there. */
export function chargeAlone(ledger: Ledger<unknown>, reservation: Reservation, name: string) {
  const workload = reservedVm(reservation);
  const report = workload.cells.length > 0 ? ledger.reportOf(name) : undefined;
  return chargeOn(
    report && chargeHost(report, [], [], { ...outsider, emptyHosts: true }),
    workload,
  );
}

function chargeOn(host: Host | undefined, workload: Vm): Amounts | undefined {
  const fit = host && fitting(workload)(host);
  return fit?.kind === "fit" ? fit.charge : undefined;
}
