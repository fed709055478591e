import { z } from "zod";
import { own } from "../../json.ts";
import { wireId, wireText } from "../wire.ts";
import {
  type Capabilities,
  defaultThinRatio,
  measured,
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
  operation: wireText,
  volume_id: wireId,
  snapshot_id: wireId,
  resource_backend: z.string().max(1000).default(""),
  migration_policy: wireText,
  volume_properties: specPart({ size: sizeGiB, project_id: wireId, host: wireText }),
  volume_type: storageType,
});

const intents: Readonly<Record<string, Order["intent"]>> = {
  create_volume: "create",
  extend_volume: "extend",
  create_snapshot: "snapshot",
  retype_volume: "retype",
  migrate_volume: "migrate",
  manage_existing: "manage",
  manage_existing_snapshot: "manage",
};

function intentOf(spec: z.output<typeof requestSpec>): Order["intent"] {
  if (spec.operation) return own(intents, spec.operation) ?? "other";
  if (spec.migration_policy) return "retype";
  if (spec.snapshot_id && !spec.volume_id) return "snapshot";
  return spec.volume_properties.host ? "other" : "create";
}

/** Cinder rounds to two decimals before it compares. */
const rounded = (gib: number) => Math.round(gib * 100) / 100;

function roomIn(pool: Pool, { mayBeThin }: Provisioning): Room {
  const { totalGiB, freeGiB, provisionedGiB = 0, reservedPct, thinRatio } = pool;
  if (typeof freeGiB !== "number") return { kind: freeGiB };
  if (typeof totalGiB !== "number") {
    return reservedPct === 0
      ? { kind: totalGiB }
      : { kind: "unusable", code: "reserve-of-unknown" };
  }
  if (totalGiB <= 0) return measured(0, 0);
  const usableGiB = totalGiB - Math.floor(totalGiB * (reservedPct / 100));
  if (!mayBeThin || thinRatio === undefined) {
    return measured(usableGiB, rounded(Math.min(freeGiB, usableGiB - provisionedGiB)));
  }
  if (thinRatio < 1) return { kind: "unusable", code: "ratio-below-one" };
  const capacityGiB = usableGiB * thinRatio;
  return measured(rounded(capacityGiB), rounded(capacityGiB - provisionedGiB));
}

export const cinder: StorageService = {
  name: "cinder",
  roomIn,
  spec: requestSpec.transform((spec) => {
    const intent = intentOf(spec);
    return {
      id: intent === "snapshot" ? spec.snapshot_id : spec.volume_id,
      intent,
      sizeGiB: spec.volume_properties.size,
      project: spec.volume_properties.project_id,
      flavor: spec.volume_type.name,
      mayBeThin: spec.volume_type.extra_specs["provisioning:type"] !== "thick",
      isFromSnapshot: intent === "create" && spec.snapshot_id !== "",
      backend: spec.resource_backend || undefined,
    };
  }),
};

export function cinderPool(it: Capabilities & { thin_provisioning_support?: unknown }): Pool {
  const pool = poolOf(it, Boolean(it.thin_provisioning_support));
  const ratio = it.max_over_subscription_ratio;
  if (pool.thinRatio === undefined) return pool;
  // Cinder takes a ratio of 0 for none.
  if (ratio === 0) return { ...pool, thinRatio: defaultThinRatio };
  return ratio === "auto" ? { ...pool, thinRatio: observedRatio(pool) } : pool;
}

/** `auto` expects new volumes to stay as empty as the present ones. */
function observedRatio({ totalGiB, freeGiB, provisionedGiB }: Pool): number {
  if (!provisionedGiB || typeof totalGiB !== "number" || typeof freeGiB !== "number") {
    return defaultThinRatio;
  }
  return 1 + provisionedGiB / (Math.max(totalGiB - freeGiB, 0) + 1);
}
