import type { Host } from "../ledger/host.ts";
import { InvalidInput, unknownName } from "../problems.ts";

export const zonesOf = (hosts: readonly Host[]) => new Set(hosts.flatMap(({ zone }) => zone ?? []));

/** A misspelt zone must not pass for one in which there is nothing to do. */
export function checkZone(hosts: readonly Host[], zone: string | undefined): void {
  if (zone === undefined || hosts.some((host) => host.zone === zone)) return;
  throw InvalidInput.at(["zone"], unknownName("zone", zone, zonesOf(hosts)));
}
