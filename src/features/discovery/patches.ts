import { NotConnected } from "../../adapters/libvirt/errors.ts";
import { hasAgent, libvirtCondition, writersView } from "../../core/domains/vms/writers.ts";
import {
  isObject,
  type JsonObject,
  mergePatch,
  replacementPatch,
  sameJson,
} from "../../core/json.ts";
import { messageOf, parse } from "../../core/problems.ts";
import { type Condition, withConditions } from "../../core/resources/fields.ts";
import { hypervisorKind, zoneLabel } from "../../core/resources/hypervisor.ts";
import { type Resource, statusOwnerAnnotation } from "../../core/resources/kind.ts";
import type { HostSettings } from "./layout.ts";
import { type DiscoveredStatus, statusOf } from "./status.ts";
import type { Survey } from "./survey.ts";

// What the agent writes to its Hypervisor, given what is there. Undefined means nothing.

export type Identity = Readonly<{ name: string; zone?: string | undefined }>;

export type Finding =
  Readonly<{ kind: "survey"; survey: Survey }> | Readonly<{ kind: "failure"; error: unknown }>;

export function blankHypervisor({ name, zone }: Identity): Resource {
  const { apiVersion, kind } = hypervisorKind;
  const labels = zone ? { labels: { [zoneLabel]: zone } } : {};
  return { apiVersion, kind, metadata: { name, ...labels }, spec: {} };
}

/** The zone is only a first value: once there is one, it is somebody's choice. */
export function ownershipPatch({ metadata }: Resource, { zone }: Identity): JsonObject | undefined {
  const lacksZone = zone && !metadata.labels?.[zoneLabel];
  if (hasAgent({ metadata }) && !lacksZone) return undefined;
  return {
    annotations: { [statusOwnerAnnotation]: "agent" },
    ...(lacksZone && { labels: { [zoneLabel]: zone } }),
  };
}

/** After a failure only the condition changes, so the last good figures stay. */
export function statusPatch(
  current: Resource,
  finding: Finding,
  settings: HostSettings,
  now: number,
): Readonly<{ patch: JsonObject | undefined; condition: Condition }> {
  const { spec, status } = parse(writersView, current);
  const type = libvirtCondition;
  let figures: JsonObject = {};
  let condition: Condition = { type, status: "True", reason: "Connected", message: "" };
  try {
    if (finding.kind === "failure") throw finding.error;
    figures = figuresPatch(status, statusOf(finding.survey, settings, spec?.overcommit));
  } catch (error) {
    const reason = error instanceof NotConnected ? "ConnectFailed" : "ProcessFailed";
    condition = { type, status: "False", reason, message: messageOf(error) };
  }
  const patch = { ...figures, conditions: withConditions(status.conditions, [condition], now) };
  return { patch: sameJson(mergePatch(status, patch), status) ? undefined : patch, condition };
}

function figuresPatch(status: JsonObject, found: DiscoveredStatus): JsonObject {
  const { capacity, effectiveCapacity, allocation, cells, ...rest } = found;
  // In these objects, other programs may have keys of their own.
  const shared = Object.entries(rest)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => [key, isObject(value) ? undefinedAsNull(value) : value]);
  return {
    ...Object.fromEntries(shared),
    capacity: replacementPatch(status.capacity, capacity),
    effectiveCapacity: replacementPatch(status.effectiveCapacity, effectiveCapacity),
    allocation: replacementPatch(status.allocation, allocation),
    cells: cells ?? null,
  };
}

function undefinedAsNull(fields: JsonObject): JsonObject {
  return Object.fromEntries(Object.entries(fields).map(([key, value]) => [key, value ?? null]));
}
