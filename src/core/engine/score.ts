import { quote } from "../problems.ts";
import type { Candidates } from "./candidates.ts";
import { callerShare, type RankedHost } from "./explanation.ts";
import { blockLength, prefetch } from "./prefetch.ts";
import { scratch } from "./scratch.ts";
import type { Read, Terms, Weigh } from "./step.ts";

/** One term of the score, for every survivor. */
export type Column<T extends Terms> = Readonly<{
  label: string;
  sandboxed: boolean;
  weigh: Weigh<T>;
  weighsAnyHost: boolean;
  read: Read<T> | undefined;
  shares: Float64Array;
  /** It gave every host 0, and went by no measurement. */
  isSilent: boolean;
}>;

export type Weighing<T extends Terms> = Omit<Column<T>, "shares" | "isSilent"> &
  Readonly<{ multiplier: number }>;

/**
 * All weighers go over one block of hosts while it is in the cache. One that throws, or gives
 * anything but a number, is reported and left out.
 */
export function weighAll<T extends Terms>(
  weighings: readonly Weighing<T>[],
  candidates: Candidates<T["facts"]>,
  onFailure: (label: string, error: unknown) => void,
): Column<T>[] {
  const { hosts } = candidates;
  let columns = weighings.map((it) => ({
    shares: scratch.column(hosts.length),
    isSilent: !it.read,
    ...it,
  }));
  for (let start = 0; start < hosts.length && columns.length > 0; start += blockLength) {
    prefetch(hosts, start);
    for (const column of columns) {
      try {
        if (weighBlock(column, candidates, start)) column.isSilent = false;
      } catch (error) {
        onFailure(column.label, error);
        columns = columns.filter((other) => other !== column);
      }
    }
  }
  return columns;
}

/** Says whether any host got more or less than 0. */
function weighBlock<T extends Terms>(
  { weigh, weighsAnyHost, multiplier, shares }: Weighing<T> & Column<T>,
  { hosts, weights }: Candidates<T["facts"]>,
  start: number,
): boolean {
  const end = Math.min(start + blockLength, hosts.length);
  // Most weighers give most hosts the same activation, and tanh is the dearest step.
  let lastActivation = 0;
  let lastShare = 0;
  let hasSpoken = false;
  for (let index = start; index < end; index++) {
    const host = hosts[index];
    const activation =
      host && (host.state === "live" || weighsAnyHost) ? weigh(host, weights[index] ?? 0) : 0;
    if (activation !== lastActivation) {
      if (!Number.isFinite(activation)) {
        const got = typeof activation === "number" ? activation : quote(activation);
        throw new Error(`it gave ${got} for ${host?.name}, in place of a number`);
      }
      hasSpoken = true;
      lastActivation = activation;
      lastShare = multiplier * Math.tanh(activation);
    }
    shares[index] = lastShare;
  }
  return hasSpoken;
}

/** With no weigher to compete with, the weights stay raw: tanh would flatten the large ones. */
export function callerColumn<T extends Terms>(weights: Float64Array, squash: boolean): Column<T> {
  const shares = scratch.column(weights.length);
  for (let index = 0; index < weights.length; index++) {
    const weight = weights[index] ?? 0;
    shares[index] = squash ? Math.tanh(weight) : weight;
  }
  const weigh: Weigh<T> = (_, weight) => weight;
  return {
    label: callerShare,
    sandboxed: false,
    weigh,
    weighsAnyHost: true,
    read: undefined,
    shares,
    isSilent: false,
  };
}

/** Adds up in list order, so that the same shares always give the same score. */
export function total<T extends Terms>(columns: readonly Column<T>[], count: number): Float64Array {
  const scores = scratch.column(count).fill(0);
  for (const { shares } of columns) {
    for (let index = 0; index < count; index++) {
      scores[index] = (scores[index] ?? 0) + (shares[index] ?? 0);
    }
  }
  return scores;
}

export function sharesAt<T extends Terms>(
  columns: readonly Column<T>[],
  { hosts, weights }: Candidates<T["facts"]>,
  index: number,
): RankedHost["shares"] {
  const host = hosts[index];
  if (!host) return [];
  return columns.map(({ label, sandboxed, weigh, weighsAnyHost, read, shares }) => ({
    step: label,
    activation: host.state === "live" || weighsAnyHost ? weigh(host, weights[index] ?? 0) : 0,
    // Adding zero turns a negative zero into a plain one.
    share: (shares[index] ?? 0) + 0,
    sandboxed: sandboxed || undefined,
    readings: read?.(host),
  }));
}
