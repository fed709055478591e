import { each, mapped, type Work } from "../../../core/work.ts";
import { type LabelText, labels, Sums } from "../families.ts";
import { defineImpl, type KpiInputs } from "../impl.ts";
import {
  addSize,
  flavorNameOf,
  hostDetailsIn,
  hostLabels,
  hostOf,
  isLive,
  isVmware,
  projectLabeller,
  type Server,
  sizeOf,
  tenantsIn,
  vmwareLabels,
} from "./common.ts";

/** Reads at once, and gives the work of labelling one family's hosts, by name. */
type HostsIn = (from: KpiInputs) => Work<(readonly [string, LabelText])[]>;

const kvmHosts: HostsIn = (from) =>
  mapped(
    from.objects((it) => it.hypervisors),
    (it) => [it.name, `${it.labelText},${it.osLabel}`],
  );

const vmwareHosts: HostsIn = (from) =>
  mapped(hostDetailsIn(from), (it) =>
    isVmware(it) ? [it.ComputeHost, hostLabels(it, vmwareLabels)] : undefined,
  );

const reading = (hostsIn: HostsIn) => (from: KpiInputs) => ({
  hosts: hostsIn(from),
  servers: from.rows("openstack_servers_v4"),
  tenants: tenantsIn(from),
});

/** Each live server on those hosts, with the labels of its host and its project. */
function* eachServer(
  { hosts, servers, tenants }: ReturnType<ReturnType<typeof reading>>,
  visit: (server: Server, ...text: readonly LabelText[]) => void,
): Work<void> {
  const hostTexts = new Map(yield* hosts);
  const projectText = yield* projectLabeller(tenants);
  yield* each(servers, (server) => {
    const hostText = hostTexts.get(hostOf(server));
    if (hostText && isLive(server)) visit(server, hostText, projectText(server.tenant_id));
  });
}

const utilization = (family: string, hostsIn: HostsIn) =>
  defineImpl({
    name: `${family}_project_utilization_kpi`,
    read: reading(hostsIn),
    *measure(data) {
      const counts = new Sums(`${family}_project_instances`, "A project's VMs on a host.");
      const usage = new Sums(`${family}_project_capacity_usage`, "What a project takes of a host.");
      yield* eachServer(data, (server, ...text) => {
        counts.add(1, ...text, labels({ flavor_name: flavorNameOf(server) }));
        addSize(usage, sizeOf(server.flavor ?? {}), ...text);
      });
      return [counts, usage];
    },
  });

const hanaStacking = defineImpl({
  name: "kvm_hana_stacking_kpi",
  read: reading(kvmHosts),
  *measure(data) {
    const memory = new Sums(
      "kvm_hana_stacking_ram_bytes",
      "The memory of a project's HANA VMs on a host.",
    );
    yield* eachServer(data, (server, ...text) => {
      if (flavorNameOf(server).startsWith("hana_k_"))
        memory.add(sizeOf(server.flavor ?? {}).ram, ...text);
    });
    return [memory];
  },
});

export const projectImpls = [
  utilization("kvm", kvmHosts),
  utilization("vmware", vmwareHosts),
  hanaStacking,
];
