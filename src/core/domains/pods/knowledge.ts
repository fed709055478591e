import type { Namespace } from "../../resources/namespace.ts";
import type {
  CsiDriver,
  CsiNode,
  StorageCapacity,
  StorageClass,
  Volume,
  VolumeClaim,
} from "../../resources/volumes.ts";
import { Census } from "./census.ts";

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
}
