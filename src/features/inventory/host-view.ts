import { inLedgerTerms } from "../../core/domains/vms/resource-classes.ts";
import { type Amounts, nothing, plus } from "../../core/ledger/amounts.ts";
import { compareText } from "../../core/text.ts";
import type { CloudPicture, Server, Standing, Supply } from "./picture.ts";

export type Guest = Readonly<{
  id: string;
  resources: Amounts;
  /** Unknown for a moment after it is scheduled, and for good if its allocation has leaked. */
  server: Server | undefined;
  group: string | undefined;
}>;

/** All that the cloud says about one host. */
export type HostView = Standing &
  Readonly<{ root: Supply; children: readonly Supply[]; used: Amounts; guests: readonly Guest[] }>;

/**
 * Use and guests both come from Placement's allocations, so a record never charges a server
 * without naming it, which would count it and its claim together.
 */
export function viewOf(
  picture: CloudPicture,
  host: string,
  isArriving: (provider: string, consumer: string) => boolean,
): HostView | undefined {
  const standing = picture.hosts.get(host);
  const tree = picture.treeOf(host);
  const root = tree.find(({ uuid }) => uuid === standing?.hypervisor.id);
  if (!standing || !root) return undefined;
  let used = nothing;
  const shares = new Map<string, Amounts>();
  for (const { uuid, allocations } of tree) {
    for (const [consumer, byClass] of allocations) {
      const resources = inLedgerTerms(byClass);
      used = plus(used, resources);
      const server = picture.servers.get(consumer);
      // An evacuated server stays charged on the host that it has left. A busy one may be coming.
      const isElsewhere = server?.host !== undefined && server.host !== host;
      const hasLeft = isElsewhere && (!server.isBusy || picture.wasEvacuated(consumer, host));
      if (hasLeft && !isArriving(uuid, consumer)) continue;
      const id = picture.serverOf(consumer);
      shares.set(id, plus(resources, shares.get(id) ?? nothing));
    }
  }
  const guests = [...shares]
    .sort(([a], [b]) => compareText(a, b))
    .map(([id, resources]) => ({
      id,
      resources,
      server: picture.servers.get(id),
      group: picture.groupOf(id),
    }));
  return { ...standing, root, children: tree.filter((it) => it !== root), used, guests };
}
