import type { Nova, NovaFlavor } from "../../adapters/openstack/nova.ts";
import { resourcesOf } from "../../core/domains/vms/nova-vm.ts";
import type { Amounts } from "../../core/ledger/amounts.ts";

export type Flavor = Readonly<{
  name: string;
  size: Amounts;
  extraSpecs: Readonly<Record<string, string>>;
}>;

export type Flavors = ReadonlyMap<string, Flavor>;

export function flavorsOf(rows: readonly NovaFlavor[]): Flavors {
  return new Map(
    rows.map(({ name, vcpus, ram, extra_specs: extraSpecs }) => [
      name,
      { name, size: resourcesOf(vcpus, ram, extraSpecs), extraSpecs },
    ]),
  );
}

/** Long enough for a batch of reservations to share a list, and short for a flavor just made. */
const freshMs = 5000;

/** Nova's flavors, private ones too, fetched when they are asked for. */
export function flavorCatalog(nova: Nova, signal: AbortSignal): () => Promise<Flavors> {
  let last: Readonly<{ flavors: Promise<Flavors>; at: number }> | undefined;
  return () => {
    if (!last || performance.now() - last.at > freshMs) {
      last = { flavors: nova.flavors(signal).then(flavorsOf), at: performance.now() };
    }
    return last.flavors;
  };
}
