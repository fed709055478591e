import type { Nova } from "../../../adapters/openstack/nova.ts";
import { rebuildCall, type SizedServer } from "../../../adapters/openstack/rebuilt-call.ts";
import { novaBody } from "../../../core/domains/vms/nova-body.ts";
import { vmOf } from "../../../core/domains/vms/nova-vm.ts";
import { describedVm, type VmDescription } from "../../../core/domains/vms/placement-call.ts";
import type { Vm } from "../../../core/domains/vms/vm.ts";
import { parse } from "../../../core/problems.ts";

export type Flavor = SizedServer["flavor"] & Readonly<{ original_name: string }>;

export type FlavorSource = Readonly<{ flavors(signal: AbortSignal): Promise<readonly Flavor[]> }>;

export function novaFlavors(nova: Nova): FlavorSource {
  return {
    flavors: async (signal) =>
      (await nova.flavors(signal)).map((it) => ({
        ...it,
        original_name: it.name,
        ephemeral: it["OS-FLV-EXT-DATA:ephemeral"],
      })),
  };
}

/** The VM that Nova would ask for, booted from an image. What the caller describes comes on top. */
export function vmOfFlavor(id: string, flavor: Flavor, rest: Omit<VmDescription, "resources">): Vm {
  const extraSpecs = { ...flavor.extra_specs, ...rest.extraSpecs };
  const server = { id, imageId: "any", flavor: { ...flavor, extra_specs: extraSpecs } };
  const call = parse(novaBody, rebuildCall(server, undefined).body);
  const { resources, storage, cells } = vmOf(call, id, false);
  const vm = describedVm(id, { ...rest, resources, extraSpecs, flavor: flavor.original_name });
  return { ...vm, storage, cells: vm.cells.length > 0 ? vm.cells : cells };
}
