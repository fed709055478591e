import { OpenStack } from "../adapters/openstack/client.ts";
import { Nova } from "../adapters/openstack/nova.ts";
import { findEntry } from "../features/placement/dossier.ts";
import { novaFlavors } from "../features/what-if/capacity/flavors.ts";
import { capacityRoutes } from "../features/what-if/capacity/routes.ts";
import { Inquiries } from "../features/what-if/inquiries.ts";
import { Remedies } from "../features/what-if/remedy/remedies.ts";
import { remedyRoutes } from "../features/what-if/remedy/routes.ts";
import type { Assembly, Site } from "./assembly.ts";
import { banOf } from "./moves.ts";
import type { assembleVms } from "./vms.ts";

/** The questions that are answered on a fork: how many more fit, and what would make room. */
export function assembleWhatIf(
  site: Site,
  { scheduler, appraiser, evictions, reconstructor }: ReturnType<typeof assembleVms>,
  waitingHosts: () => ReadonlySet<string>,
): Assembly {
  const { cloud, simulatedCloud, journal } = site;
  const inquiries = new Inquiries(scheduler);
  const flavors = simulatedCloud ?? (cloud && novaFlavors(new Nova(new OpenStack(cloud))));

  function leavingHosts() {
    const waiting = waitingHosts();
    return (host: string) => waiting.has(host) || evictions.has(host);
  }

  async function find(id: string) {
    const entry = await findEntry(journal, id);
    const server = entry ? undefined : await reconstructor?.(id);
    if (!server) return entry?.decision;
    return ((await findEntry(journal, server.workloadId)) ?? (await server.reconstruct())).decision;
  }

  const remedies = new Remedies({ scheduler, appraiser, leavingHosts, ban: banOf(site) });
  return {
    routes: [
      ...capacityRoutes({ scheduler, appraiser, inquiries, flavors }),
      ...remedyRoutes({ remedies, inquiries, find }),
    ],
  };
}
