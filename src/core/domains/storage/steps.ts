import { scaledWeigher } from "../../knowledge/weighing.ts";
import { amountOf } from "../../ledger/amounts.ts";
import type { Host } from "../../ledger/host.ts";
import { shortfall } from "../../ledger/shortfall.ts";
import { never, pass, unchecked } from "../../ledger/verdict.ts";
import type { Pool } from "./pool.ts";
import type { StorageService } from "./service.ts";
import {
  defineFilter,
  defineWeigher,
  gigabytes,
  isNew,
  isOnBackend,
  type StorageTerms,
  sizeGiBOf,
} from "./volume.ts";

/** Claimed, and not yet in the pool's own figures. */
const pendingGiB = ({ held, facts }: Host<Pool>) =>
  Math.max(amountOf(held, gigabytes) - facts.shownGiB, 0);

export const poolCapacity = ({ roomIn }: StorageService) =>
  defineFilter({
    name: "filter_has_enough_capacity",
    summary: "Needs room as the service itself counts it, once claims are off.",
    withoutData: "judge",
    reasons: {
      "no-room": "is short by {short} GiB: needs {need}, {free} free",
      "too-small": "has {capacity} GiB in all, and needs {need}",
      "reserve-of-unknown": "reserves a share of a total that it does not report",
      "ratio-below-one": "has an over-subscription ratio below 1",
      "unknown-capacity": "reports its capacity as unknown, so it was not checked",
      "unknown-host": "is a pool that Berth has no figures for",
    },
    prepare(_, volume, { note }) {
      const needGiB = sizeGiBOf(volume);
      if (!isNew(volume) || needGiB === 0) {
        const lack = isNew(volume) ? "gives no size" : "does not say what it will take, nor where";
        note(`the call ${lack}, so capacity was not checked`);
        return undefined;
      }
      return (pool) => {
        if (pool.state !== "live") return unchecked(`${pool.state}-host`);
        const room = roomIn(pool.facts, volume);
        if (room.kind === "unusable") return never(room.code);
        if (room.kind !== "measured") {
          return room.kind === "infinite" ? pass : unchecked("unknown-capacity");
        }
        const freeGiB = room.freeGiB - pendingGiB(pool);
        return needGiB <= freeGiB ? pass : shortfall(gigabytes, needGiB, freeGiB, room.capacityGiB);
      };
    },
  });

/** The caller drops pools of other backends after the answer, so the claim must not be on one. */
export const sourceBackend = defineFilter({
  name: "filter_source_backend",
  summary: "Keeps a clone, or a member of a group, on the backend that the caller ties it to.",
  withoutData: "judge",
  reasons: { "other-backend": "is not on {backend}, where its source or group is" },
  prepare(_, { backend }) {
    if (backend === undefined) return undefined;
    const elsewhere = never("other-backend", { backend });
    return ({ name }) => (isOnBackend(name, backend) ? pass : elsewhere);
  },
});

/** The share that one claim counts for, in a pool that does not say how much room it has. */
const unmeasuredShare = 0.01;

export const spreadClaims = ({ roomIn }: StorageService) =>
  defineWeigher({
    name: "spread_claims",
    summary: "Minus the share of the pool's room that is claimed and not yet in its figures.",
    prepare: (_, volume) => (pool) => {
      const room = roomIn(pool.facts, volume);
      if (room.kind !== "measured") return -pool.openClaims * unmeasuredShare;
      return -pendingGiB(pool) / Math.max(room.freeGiB, 1);
    },
  });

const extractor = "netapp_storage_pool_cpu_usage_extractor";

export const netappCpu = ({ name }: StorageService) =>
  scaledWeigher<StorageTerms, typeof extractor>({
    name: "netapp_cpu_usage_balancing",
    summary: "Scales the mean and the peak CPU use of the NetApp node that serves the pool.",
    need: { extractor, name: `netapp-storage-pool-cpu-usage-${name}` },
    figures: {
      avgCPUUsage: { label: "mean", of: (it) => it.AvgCPUUsagePct },
      maxCPUUsage: { label: "max", of: (it) => it.MaxCPUUsagePct },
    },
  });
