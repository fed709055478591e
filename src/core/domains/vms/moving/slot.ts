import type { HostReport } from "../../../ledger/host.ts";
import type { Movable } from "../../../planner/plan.ts";
import type { Reservation } from "../../../resources/reservation.ts";
import { reservedVm } from "../reserved-vm.ts";
import type { VmTerms } from "../vm.ts";

/** A slot moves as the VM that it keeps room for, and stays in its zone like one. */
export function leavingSlot(
  reservation: Reservation,
  source: HostReport<unknown>,
): Omit<Movable<VmTerms>, "pipeline"> {
  const vm = reservedVm(reservation);
  const protects = Object.keys(reservation.status?.failoverReservation?.allocations ?? {});
  return {
    workload: { ...vm, zone: vm.zone ?? source.zone },
    source: source.name,
    subject: "slot",
    unchecked: [],
    objection({ workloads }) {
      const id = protects.find((it) => workloads.has(it));
      return id && `runs ${id}, which the reservation stands by for`;
    },
  };
}
