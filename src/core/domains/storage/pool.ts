/** GiB, or a driver's word for having no figure. */
export type Figure = number | "unknown" | "infinite";

/** The figures in a pool's `capabilities` that both services have. */
export type Capabilities = Readonly<{
  total_capacity_gb: Figure;
  free_capacity_gb: Figure;
  allocated_capacity_gb: Figure;
  provisioned_capacity_gb: Figure;
  reserved_percentage: Figure;
  max_over_subscription_ratio: Figure | "auto";
}>;

export type Pool = Readonly<{
  totalGiB: Figure;
  freeGiB: Figure;
  /** The sizes of its volumes added up, however little of them is written. */
  provisionedGiB: number | undefined;
  reservedPct: number;
  /** In place of `reservedPct`, for a share that is made from a snapshot. */
  snapshotReservedPct: number;
  /** Set if it provisions thinly: how many times its size it may hand out. */
  thinRatio: number | undefined;
  /** How much of its open claims these figures show already. */
  shownGiB: number;
}>;

export type Room =
  | Readonly<{ kind: "measured"; capacityGiB: number; freeGiB: number }>
  | Readonly<{ kind: "infinite" | "unknown" }>
  /** The service itself takes nothing on such a pool. */
  | Readonly<{ kind: "unusable"; code: "reserve-of-unknown" | "ratio-below-one" }>;

export function measured(capacityGiB: number, freeGiB: number): Room {
  return { kind: "measured", capacityGiB: Math.floor(capacityGiB), freeGiB: Math.floor(freeGiB) };
}

export const numberIn = (figure: unknown) => (typeof figure === "number" ? figure : undefined);

/** Both services' default, for a driver that reports none. */
export const defaultThinRatio = 20;

export function poolOf(it: Capabilities, isThin: boolean): Pool {
  const reservedPct = numberIn(it.reserved_percentage) ?? 0;
  return {
    totalGiB: it.total_capacity_gb,
    freeGiB: it.free_capacity_gb,
    provisionedGiB: numberIn(it.provisioned_capacity_gb) ?? numberIn(it.allocated_capacity_gb),
    reservedPct,
    snapshotReservedPct: reservedPct,
    thinRatio: isThin ? (numberIn(it.max_over_subscription_ratio) ?? defaultThinRatio) : undefined,
    shownGiB: 0,
  };
}

export const blankPool: Pool = {
  totalGiB: "unknown",
  freeGiB: "unknown",
  provisionedGiB: undefined,
  reservedPct: 0,
  snapshotReservedPct: 0,
  thinRatio: undefined,
  shownGiB: 0,
};
