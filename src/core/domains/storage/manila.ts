import type { z } from "zod";
import { wireFlag, wireId, wireText } from "../wire.ts";
import {
  type Capabilities,
  type Figure,
  measured,
  numberIn,
  type Pool,
  poolOf,
  type Room,
} from "./pool.ts";
import {
  type Order,
  type Provisioning,
  type StorageService,
  sizeGiB,
  specPart,
  storageType,
} from "./service.ts";

const requestSpec = specPart({
  share_id: wireId,
  is_share_extend: wireFlag,
  active_replica_host: wireText,
  share_properties: specPart({ size: sizeGiB, project_id: wireId, snapshot_id: wireId }),
  share_instance_properties: specPart({ id: wireId, host: wireText }),
  share_type: storageType,
});

function intentOf(spec: z.output<typeof requestSpec>): Order["intent"] {
  if (spec.is_share_extend) return "extend";
  if (spec.active_replica_host) return "replicate";
  if (!spec.share_instance_properties.host) return "create";
  return spec.share_properties.size === 0 ? "manage" : "migrate";
}

const denial = /^\s*(<is>\s+)?(0|f|false|off|n|no)\s*$/i;

/** Manila has no `infinite`, so Berth knows no more of such a pool than of an `unknown` one. */
function roomIn(pool: Pool, { mayBeThin, isFromSnapshot }: Provisioning): Room {
  const { totalGiB, freeGiB, provisionedGiB = 0, thinRatio } = pool;
  const reservedPct = isFromSnapshot ? pool.snapshotReservedPct : pool.reservedPct;
  if (typeof freeGiB !== "number") return { kind: "unknown" };
  if (typeof totalGiB !== "number") {
    if (reservedPct !== 0) return { kind: "unusable", code: "reserve-of-unknown" };
    return measured(Number.POSITIVE_INFINITY, freeGiB);
  }
  if (totalGiB <= 0) return measured(0, 0);
  const reservedGiB = totalGiB * (reservedPct / 100);
  const spareGiB = Math.floor(freeGiB - reservedGiB);
  if (!mayBeThin || thinRatio === undefined) {
    return measured(Math.max(totalGiB - reservedGiB, spareGiB), spareGiB);
  }
  if (thinRatio < 1) return { kind: "unusable", code: "ratio-below-one" };
  const capacityGiB = totalGiB * thinRatio;
  return measured(capacityGiB, Math.min(capacityGiB - provisionedGiB, spareGiB * thinRatio));
}

export const manila: StorageService = {
  name: "manila",
  roomIn,
  spec: requestSpec.transform((spec) => {
    const intent = intentOf(spec);
    const { name, extra_specs: specs } = spec.share_type;
    return {
      // A replica takes room of its own, beside that of its share.
      id: intent === "replicate" ? spec.share_instance_properties.id : spec.share_id,
      intent,
      sizeGiB: spec.share_properties.size,
      project: spec.share_properties.project_id,
      flavor: name,
      mayBeThin: !denial.test(
        `${specs.thin_provisioning ?? specs["capabilities:thin_provisioning"]}`,
      ),
      isFromSnapshot: spec.share_properties.snapshot_id !== "",
    };
  }),
};

type ShareCapabilities = Capabilities &
  Readonly<{ thin_provisioning?: unknown; reserved_snapshot_percentage: Figure }>;

export function manilaPool(it: ShareCapabilities): Pool {
  // A pool that can do both reports a list.
  const pool = poolOf(it, [it.thin_provisioning].flat().includes(true));
  const snapshotReservedPct = numberIn(it.reserved_snapshot_percentage) ?? pool.reservedPct;
  return { ...pool, snapshotReservedPct };
}
