import { keyOf } from "../../adapters/store/store.ts";
import { findCondition } from "../../core/resources/fields.ts";
import type { NodeMaintenance } from "../../core/resources/node-maintenance.ts";

const prefix = "maintenance.nvidia.com/";

export const finalizer = `${prefix}finalizer`;

/** What a request remembers is kept here, where the operator's own CRD does not prune it. */
export const annotations = {
  wasUnschedulable: `${prefix}node-initial-state.unschedulable`,
  waitStart: `${prefix}wait-pod-completion-start-time`,
  readyTime: `${prefix}ready-time`,
  neverExpires: `${prefix}garbage-collector.ignore`,
  drainStart: "berth/drain-start-time",
  failedDrains: "berth/failed-drains",
} as const;

export const phases = [
  "Pending",
  "Scheduled",
  "Cordon",
  "WaitForPodCompletion",
  "Draining",
  "DrainFailed",
  "Ready",
  "RequestorFailed",
] as const;
export type Phase = (typeof phases)[number];

/** Undefined until the controller has seen the request. */
export function phaseOf({ status }: NodeMaintenance): Phase | undefined {
  const reason = findCondition(status, "Ready")?.reason;
  return phases.find((phase) => phase === reason);
}

export function isGranted(request: NodeMaintenance): boolean {
  return (phaseOf(request) ?? "Pending") !== "Pending";
}

export function noted({ metadata }: NodeMaintenance, what: keyof typeof annotations) {
  return metadata.annotations?.[annotations[what]];
}

export const ownerPrefix = "maintenance/";

/** As the owner of holds and Deschedulings. */
export const ownerOf = ({ metadata }: NodeMaintenance) => ownerPrefix + keyOf(metadata);

export const failedDrainsOf = (request: NodeMaintenance) =>
  Number(noted(request, "failedDrains")) || 0;

/** It follows from the request alone, so a plan in the journal is recognised after a crash. */
export function planIdOf(request: NodeMaintenance): string {
  return `${request.metadata.uid}.${failedDrainsOf(request) + 1}`;
}

/** For whoever finds the host closed. */
export function reasonOf({ metadata, spec }: NodeMaintenance): string {
  const reason = spec.berth?.reason ? ` (${spec.berth.reason})` : "";
  return `maintenance ${keyOf(metadata)}${reason}`;
}

/** The host has been handed to its requestor. */
export function isHandedOver(request: NodeMaintenance): boolean {
  return phaseOf(request) === "Ready" || phaseOf(request) === "RequestorFailed";
}
