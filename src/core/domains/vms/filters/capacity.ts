import { z } from "zod";
import { amountOf } from "../../../ledger/amounts.ts";
import { fitReasons, fitting } from "../../../ledger/fit.ts";
import { never, pass } from "../../../ledger/verdict.ts";
import { zoneReasons } from "../../../ledger/zone-room.ts";
import { reservationType } from "../../../resources/reservation.ts";
import { copiesNeeded } from "../groups.ts";
import { overridesIn } from "../resource-classes.ts";
import { defineFilter, isRebuild } from "../vm.ts";

export const enoughCapacity = defineFilter({
  name: "filter_has_enough_capacity",
  summary: "Needs room in the totals, cells and page pools, once claims and reservations are off.",
  params: z.strictObject({
    lockReserved: z.boolean().default(false),
    ignoreAllocations: z.boolean().default(false),
    ignoredReservationTypes: z.array(reservationType).default([]),
  }),
  withoutData: "drop",
  reasons: {
    ...fitReasons,
    ...zoneReasons,
    "no-size": "cannot be judged: the VM asks for no {resource}",
  },
  accounting: (params) => ({
    lockSlots: params.lockReserved,
    emptyHosts: params.ignoreAllocations,
    ignoredSlotTypes: params.ignoredReservationTypes,
  }),
  prepare(_, vm, { fleet, note }) {
    if (isRebuild(vm)) return undefined;
    // A VM without a size would fit anywhere, any number of times.
    const resource = ["cpu", "memory"].find(
      (name) => amountOf(vm.resources, name) === 0 && !(name in overridesIn(vm.extraSpecs)),
    );
    const sizeless = resource && never("no-size", { resource });
    if (sizeless) return () => sizeless;

    const copies = copiesNeeded(vm, fleet);
    if (copies > 1) note(`the affinity group needs room for ${copies} such VMs on one host`);
    if (vm.pciDevices > 0) note("PCI devices were not checked");
    const fitOn = fitting(vm, copies);
    const zoneLacks = fleet.zoneTest(vm.resources);
    return (host) => {
      const fit = fitOn(host);
      if (fit.kind !== "fit") return fit;
      return zoneLacks?.(host, fit.charge) ?? fit.caveat ?? pass;
    };
  },
});
