import { isObject, own } from "../../json.ts";
import { dedicatedCpu } from "../../ledger/amounts.ts";
import type { Group, GuestCell } from "../../ledger/workload.ts";
import { MiB } from "../../quantity.ts";
import { splitCommas } from "../../text.ts";
import { ScannedOffer } from "../offer.ts";
import { pageSizeOf } from "./flavor-topology.ts";
import type { NovaBody } from "./nova-body.ts";
import { diskClass, overridesIn } from "./resource-classes.ts";
import { type Intent, intent as knownIntent, type Vm } from "./vm.ts";

type Spec = NovaBody["spec"];

/** The VM that a Nova request describes. */
export function vmOf(body: NovaBody, id: string, vetted: boolean): Vm {
  const { spec } = body;
  const { flavor, requested_destination: destination, request_level_params: root } = spec;
  const image = spec.image?.properties ?? {};
  const intent = intentOf(body);
  return {
    id,
    requestId: body.context.request_id,
    intent,
    ...demandOf(spec),
    cells: guestCellsOf(spec),
    // A stored request spec keeps the size of the batch that the server was made in.
    batchSize: intent === "create" ? Math.max(spec.num_instances, 1) : 1,
    project: spec.project_id || undefined,
    zone: spec.availability_zone || undefined,
    group: groupOf(spec),
    source: hint(spec, "source_host"),
    vetted,
    flavor: flavor.name,
    extraSpecs: flavor.extra_specs,
    imageProperties: Object.fromEntries(
      Object.entries(image).flatMap(([key, value]) =>
        typeof value === "object" ? [] : [[key, String(value)]],
      ),
    ),
    requiredTraits: [
      ...traitsMarked("required", flavor.extra_specs),
      ...(root?.root_required ?? []),
      ...stringsIn(image.traits_required),
    ],
    forbiddenTraits: [
      ...traitsMarked("forbidden", flavor.extra_specs),
      ...(root?.root_forbidden ?? []),
    ],
    ignoredHosts: spec.ignore_hosts,
    forcedHosts: spec.force_hosts,
    forcedNodeHosts: hostsOfNodes(spec.force_nodes, body.hosts),
    requestedHosts: destination?.host
      ? [destination.host]
      : hostsOfNodes(destination?.node ? [destination.node] : [], body.hosts),
    requiredAggregates: (destination?.aggregates ?? []).map(splitCommas).filter((it) => it.length),
    forbiddenAggregates: destination?.forbidden_aggregates ?? [],
    domainName: hint(spec, "domain_name"),
    resourceGroup: hint(spec, "_cortex_resource_group"),
    pciDevices: spec.pci_requests?.requests.length ?? 0,
    vmware: body.vmware,
  };
}

/** What Nova asks Placement for. Which of the CPUs are pinned, the guest's cells say. */
function demandOf({ flavor, is_bfv }: Spec): Pick<Vm, "resources" | "storage"> {
  const diskGb =
    overridesIn(flavor.extra_specs)[diskClass] ??
    (is_bfv ? 0 : flavor.root_gb) + flavor.ephemeral_gb + Math.ceil(flavor.swap / 1024);
  return {
    resources: resourcesOf(flavor.vcpus, flavor.memory_mb, flavor.extra_specs),
    storage: diskGb > 0 ? { [diskClass]: diskGb } : undefined,
  };
}

/** All that a VM of a flavor takes from its host, but for its disk. */
export function resourcesOf(vcpus: number, memoryMb: number, extraSpecs: Vm["extraSpecs"]) {
  const overrides = overridesIn(extraSpecs);
  const { cpu, [dedicatedCpu]: pinned, memory, [diskClass]: _disk, ...others } = overrides;
  return {
    cpu: (cpu ?? pinned) === undefined ? vcpus : (cpu ?? 0) + (pinned ?? 0),
    memory: memory ?? memoryMb * MiB,
    ...Object.fromEntries(Object.entries(others).filter(([, amount]) => amount > 0)),
  };
}

function hint({ scheduler_hints }: Spec, key: string): string | undefined {
  const value = own(scheduler_hints, key);
  const first: unknown = Array.isArray(value) ? value[0] : value;
  return typeof first === "string" && first !== "" ? first : undefined;
}

const hintedIntent = knownIntent.exclude(["live_migration", "move"]).catch("create");

function intentOf({ spec, rebuild, resize, live, reservation }: NovaBody): Intent {
  const checkType = hint(spec, "_nova_check_type");
  if (checkType === "live_migrate") return "live_migration";
  if (checkType) return hintedIntent.parse(checkType);
  if (rebuild) return "rebuild";
  if (resize) return "resize";
  if (live) return "live_migration";
  if (reservation) return "reserve_for_committed_resource";
  return spec.requested_destination?.cell ? "move" : "create";
}

export function traitsMarked(mark: string, extraSpecs: Vm["extraSpecs"]): string[] {
  return Object.entries(extraSpecs).flatMap(([key, value]) =>
    key.startsWith("trait:") && value === mark ? [key.slice("trait:".length)] : [],
  );
}

function stringsIn(list: unknown): string[] {
  return Array.isArray(list) ? list.filter((item) => typeof item === "string") : [];
}

/** Only the offer tells which host a node belongs to. Elsewhere the two names are taken as one. */
function hostsOfNodes(nodes: readonly string[], offered: unknown): string[] {
  if (nodes.length === 0) return [];
  const unmatched = new Set(nodes);
  const wanted = new Set(nodes);
  const entries = offered instanceof ScannedOffer ? offered.entries() : offered;
  const hosts = (Array.isArray(entries) ? entries : []).filter(isObject).flatMap((entry) => {
    const { host, hypervisor_hostname: node } = entry;
    if (typeof host !== "string" || typeof node !== "string" || !wanted.has(node)) return [];
    unmatched.delete(node);
    return [host];
  });
  return [...hosts, ...unmatched];
}

function groupOf(spec: Spec): Group | undefined {
  const group = spec.instance_group;
  const policy = group?.policy || group?.policies[0];
  if (!group || !policy) return undefined;
  const { uuid, members, hosts, _rules } = group;
  const id = uuid || hint(spec, "group") || "";
  return { id, policy, maxPerHost: _rules.max_server_per_host, members, hosts };
}

function guestCellsOf({ numa_topology: topology }: Spec): GuestCell[] {
  return (topology?.cells ?? []).map(({ cpuset, pcpuset, memory, pagesize, cpu_policy }, index) => {
    // Older cells have no pcpuset, and list dedicated CPUs in cpuset.
    const pinsAll = cpu_policy === "dedicated";
    const dedicatedCpus = (pcpuset?.length ?? 0) + (pinsAll ? cpuset.length : 0);
    const pinsEmulator =
      index === 0 && dedicatedCpus > 0 && topology?.emulator_threads_policy === "isolate";
    return {
      sharedCpus: pinsAll ? 0 : cpuset.length,
      dedicatedCpus: dedicatedCpus + (pinsEmulator ? 1 : 0),
      memoryBytes: memory * MiB,
      pageSize: pageSizeOf(pagesize),
    };
  });
}
