import {
  lasting,
  type Obstacle,
  passing,
  type ServerState,
} from "../../core/domains/vms/moving/mobility.ts";
import {
  type Portrait,
  portraitByHost,
  portraitByNova,
} from "../../core/domains/vms/moving/portrait.ts";
import type { Vm, VmHostFacts } from "../../core/domains/vms/vm.ts";
import type { HostReport } from "../../core/ledger/host.ts";
import type { Hypervisor } from "../../core/resources/hypervisor.ts";
import type { CloudWitness } from "./cloud-witness.ts";

/** What a VM is, and what it is doing. */
type Sighting = Readonly<{ portrait: Portrait; state: ServerState }>;

export function sightOnHost(
  hypervisor: Hypervisor | undefined,
  id: string,
  source: HostReport<VmHostFacts>,
  recorded: Vm | undefined,
): Sighting | Obstacle {
  const { instances, berth } = hypervisor?.status ?? {};
  const portrait = portraitByHost(
    source,
    berth?.servers?.find((it) => it.id === id) ?? { id },
    recorded,
  );
  if (!portrait) return lasting("no-size", "has no known size, so no place for it can be proven");
  const isStopped = instances?.find((it) => it.id === id)?.active === false;
  return { portrait, state: { status: isStopped ? "SHUTOFF" : "ACTIVE" } };
}

/** Nothing if Nova has it elsewhere, or not at all. */
export async function sightInCloud(
  witness: CloudWitness,
  id: string,
  source: HostReport<VmHostFacts>,
  recorded: Vm | undefined,
): Promise<Sighting | Obstacle | undefined> {
  const server = await witness.server(id);
  if (!server || server.status === "DELETED") return undefined;
  const { flavor, host, status, taskState, updatedAt } = server;
  if (!flavor || updatedAt === undefined)
    return passing("cell-down", "is in a Nova cell that does not answer");
  if (host !== source.name) {
    const isUnderWay = taskState || status === "BUILD" || status === "VERIFY_RESIZE";
    return isUnderWay ? passing("busy", `is busy: ${taskState ?? status}`) : undefined;
  }
  const listed = await witness.vmOf({ ...server, flavor });
  return { portrait: portraitByNova(source, listed, recorded), state: server };
}
