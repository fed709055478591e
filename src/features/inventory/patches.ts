import { z } from "zod";
import { inLedgerTerms } from "../../core/domains/vms/resource-classes.ts";
import {
  hasAgent,
  isLabelValue,
  libvirtCondition,
  writersView,
} from "../../core/domains/vms/writers.ts";
import { type JsonObject, mergePatch, replacementPatch, sameJson } from "../../core/json.ts";
import { type Amounts, mapAmounts, nothing, plus } from "../../core/ledger/amounts.ts";
import { parse } from "../../core/problems.ts";
import { timesRatio } from "../../core/quantity.ts";
import { asQuantities, type Condition, withConditions } from "../../core/resources/fields.ts";
import {
  inventoryOwner,
  novaAnnotations,
  serviceCondition,
  zoneLabel,
} from "../../core/resources/hypervisor.ts";
import { type Resource, statusOwnerAnnotation } from "../../core/resources/kind.ts";
import { compareText } from "../../core/text.ts";
import type { HostView } from "./host-view.ts";

// What the inventory writes to a Hypervisor, given what is there. Undefined means nothing.

const unlessApplied = (current: unknown, patch: JsonObject) =>
  sameJson(mergePatch(current, patch), current) ? undefined : patch;

export function metadataPatch(current: Resource, view: HostView): JsonObject | undefined {
  // Nova joins the zones of a host that has got into several, and then none of them is certain.
  const zone = view.service?.zone?.includes(",") ? undefined : view.service?.zone;
  const { VCPU, MEMORY_MB } = view.root.inventories;
  const ratios = { cpu: VCPU?.allocation_ratio, memory: MEMORY_MB?.allocation_ratio };
  const isLabel = zone !== undefined && isLabelValue(zone);
  const hasLabel = current.metadata.labels?.[zoneLabel] !== undefined;
  return unlessApplied(current.metadata, {
    annotations: {
      [novaAnnotations.host]: view.host,
      [novaAnnotations.provider]: view.root.uuid,
      [novaAnnotations.overcommit]: JSON.stringify(ratios),
      [novaAnnotations.zone]: isLabel ? null : (zone ?? null),
      ...(!hasAgent(current) && { [statusOwnerAnnotation]: inventoryOwner }),
    },
    ...((isLabel || hasLabel) && { labels: { [zoneLabel]: isLabel ? zone : null } }),
  });
}

export function statusPatch(current: Resource, view: HostView, now: number) {
  const { spec, status } = parse(writersView, current);
  // Without an agent, what one last said about libvirt would keep the host stale.
  const others = status.conditions?.filter(
    ({ type }) => hasAgent(current) || type !== libvirtCondition,
  );
  return unlessApplied(status, {
    ...(!hasAgent(current) && figuresPatch(status, view, spec?.overcommit ?? nothing)),
    traits: view.root.traits,
    aggregates: aggregatesOf(view),
    berth: {
      childTraits: [...new Set(view.children.flatMap(({ traits }) => traits))].sort(),
      servers: view.guests.flatMap(({ id, server, group }) => {
        const { flavor, flavorGroup, project } = server ?? {};
        return server ? [defined({ id, flavor, flavorGroup, project, group })] : [];
      }),
    },
    conditions: withConditions(others, [conditionOf(view)], now),
  });
}

/** For a host that Nova has dropped while its agent goes on. */
export function unlinkingPatches(current: Resource) {
  const { conditions } = parse(writersView, current).status;
  const others = conditions?.filter(({ type }) => type !== serviceCondition);
  const annotations = Object.fromEntries(Object.values(novaAnnotations).map((it) => [it, null]));
  return {
    status: { traits: null, aggregates: null, berth: null, conditions: others ?? null },
    metadata: { annotations },
  };
}

const defined = (fields: JsonObject) =>
  Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined));

function figuresPatch(status: JsonObject, view: HostView, setRatios: Amounts): JsonObject {
  const { physical, effective } = roomOf(view, setRatios);
  const used = { ...mapAmounts(physical, () => 0), ...view.used };
  const version = view.hypervisor.hypervisor_version;
  const parts = version && [version / 1e6, (version / 1e3) % 1e3, version % 1e3].map(Math.floor);
  const arch = cpuInfo.safeParse(view.hypervisor.cpu_info).data?.arch;
  return {
    capacity: replacementPatch(status.capacity, asQuantities(physical)),
    effectiveCapacity: replacementPatch(status.effectiveCapacity, asQuantities(effective)),
    allocation: replacementPatch(status.allocation, asQuantities(used)),
    cells: null,
    instances: view.guests.map(({ id, server, resources }) =>
      defined({
        id,
        name: server?.name,
        active: server?.host === view.host && server.isActive,
        resources: asQuantities(resources),
      }),
    ),
    numInstances: view.guests.length,
    hypervisorVersion: parts ? parts.join(".") : null,
    domainCapabilities: { hypervisorType: view.hypervisor.hypervisor_type.toLowerCase() },
    ...(arch && { capabilities: { cpuArch: arch } }),
  };
}

const cpuInfo = z.object({ arch: z.string() });

function roomOf({ root, children }: HostView, setRatios: Amounts) {
  let [physical, effective] = [nothing, nothing];
  for (const { inventories } of [root, ...children]) {
    for (const [name, { total, reserved, allocation_ratio }] of Object.entries(inventories)) {
      const usable = Math.max(total - reserved, 0);
      const own = inLedgerTerms({ [name]: usable });
      const [resource = ""] = Object.keys(own);
      const ratio = setRatios[resource] ?? allocation_ratio;
      // Placement multiplies in binary floats, which may come out above the decimal product.
      const units = Math.max(timesRatio(usable, ratio), Math.floor(usable * ratio));
      physical = plus(physical, own);
      effective = plus(effective, inLedgerTerms({ [name]: units }));
    }
  }
  return { physical, effective };
}

/** Requests name aggregates by id, and may name one that only Placement has. */
function aggregatesOf({ aggregates, root }: HostView) {
  const known = aggregates.map(({ name, uuid, metadata }) => ({
    name,
    uuid,
    metadata: Object.fromEntries(Object.entries(metadata).map(([key, it]) => [key, it ?? ""])),
  }));
  const others = root.aggregates.filter((uuid) => !known.some((it) => it.uuid === uuid));
  return [...known, ...others.map((uuid) => ({ name: uuid, uuid }))].sort((a, b) =>
    compareText(a.name, b.name),
  );
}

function conditionOf({ service, hypervisor }: HostView): Condition {
  const { state, status } = service ?? hypervisor;
  const failing = (reason: string, message: string) =>
    ({ type: serviceCondition, status: "False", reason, message }) as const;
  if (state === "down") return failing(service?.forced_down ? "ForcedDown" : "Down", "");
  if (status === "disabled") return failing("Disabled", service?.disabled_reason ?? "");
  return { type: serviceCondition, status: "True", reason: "Up", message: "" };
}
