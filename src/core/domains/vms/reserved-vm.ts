import { nothing } from "../../ledger/amounts.ts";
import type { Reservation } from "../../resources/reservation.ts";
import { requirementTest } from "./extra-spec-operators.ts";
import { evenCellsOf } from "./flavor-topology.ts";
import { traitsMarked } from "./nova-vm.ts";
import { plainVm, type Vm } from "./vm.ts";

/**
 * The VM that a reservation keeps room for: of its flavor, but of its own size. It has the
 * reservation's name as its id, and the reservation's own slot never counts against it.
 */
export function reservedVm({ metadata: { name }, spec }: Reservation): Vm {
  const { projectID, resourceName, resourceGroup } = spec.committedResourceReservation ?? {};
  const { resources = nothing, failoverReservation } = spec;
  const extraSpecs = spec.berth?.extraSpecs ?? {};
  const isFailover = spec.type === "FailoverReservation";
  return {
    ...plainVm(name, resources),
    intent: isFailover ? "reserve_for_failover" : "reserve_for_committed_resource",
    reservation: name,
    cells: evenCellsOf(resources, extraSpecs),
    project: projectID || undefined,
    zone: spec.availabilityZone || undefined,
    flavor: resourceName ?? "",
    resourceGroup: resourceGroup || failoverReservation?.resourceGroup || undefined,
    extraSpecs,
    requiredTraits: traitsMarked("required", extraSpecs),
    forbiddenTraits: traitsMarked("forbidden", extraSpecs),
  };
}

const hypervisorTypes = ["CH", "QEMU"];

/** Why no host that Berth keeps books of can ever run this flavor. One that names no type can. */
export function whyUnsupported(extraSpecs: Vm["extraSpecs"]): string | undefined {
  const wanted = extraSpecs["capabilities:hypervisor_type"];
  if (!wanted) return undefined;
  const isMetBy = requirementTest(wanted);
  if (hypervisorTypes.some((type) => isMetBy(type) || type === wanted.toUpperCase())) return;
  return `unsupported hypervisor type "${wanted}"; supported: ${hypervisorTypes.join(", ")}`;
}
