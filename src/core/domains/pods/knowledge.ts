import type { Namespace } from "../../resources/namespace.ts";
import type { NamespaceOffloading } from "../../resources/namespace-offloading.ts";
import type {
  CsiDriver,
  CsiNode,
  StorageCapacity,
  StorageClass,
  Volume,
  VolumeClaim,
} from "../../resources/volumes.ts";
import { Census } from "./census.ts";
import type { RoomReport } from "./remote/room-report.ts";

/** What pod rules read beside the fleet. Keys are names, or `namespace/name`. */
export class PodKnowledge {
  readonly census = new Census();
  readonly namespaces = new Map<string, Namespace>();
  readonly volumeClaims = new Map<string, VolumeClaim>();
  readonly volumes = new Map<string, Volume>();
  readonly storageClasses = new Map<string, StorageClass>();
  readonly csiNodes = new Map<string, CsiNode>();
  readonly csiDrivers = new Map<string, CsiDriver>();
  readonly storageCapacities = new Map<string, StorageCapacity>();
  readonly offloadings = new Map<string, NamespaceOffloading>();
  /** An entry changes only together with its host. */
  readonly virtualNodes = new Map<string, RoomReport>();
}
