import { z } from "zod";
import { formatBytes, parseQuantity } from "../quantity.ts";

/** Whole units by resource name. Memory and page pools are in bytes. */
export type Amounts = Readonly<Record<string, number>>;
export const amounts: z.ZodType<Amounts> = z.record(z.string(), z.number());

export const nothing: Amounts = Object.freeze({});

/** The resource of CPUs that are set aside for pinning. Where a host has it, `cpu` is the rest. */
export const dedicatedCpu = "pcpu";

const poolPrefix = "hugepages-";

export function amountOf(from: Amounts, resource: string): number {
  const amount = from[resource];
  return typeof amount === "number" ? amount : 0;
}

function combine(a: Amounts, b: Amounts, merge: (x: number, y: number) => number): Amounts {
  if (b === nothing) return a;
  const result = { ...a };
  for (const resource in b) result[resource] = merge(amountOf(a, resource), amountOf(b, resource));
  return result;
}

export const plus = (a: Amounts, b: Amounts) => combine(a, b, (x, y) => x + y);
export const minus = (a: Amounts, b: Amounts) => combine(a, b, (x, y) => x - y);
export const largest = (a: Amounts, b: Amounts) => combine(a, b, Math.max);

/** What remains of `a` once `b` is taken from it, never below zero. */
export const beyond = (a: Amounts, b: Amounts) => combine(a, b, (x, y) => Math.max(x - y, 0));

export function mapAmounts(
  from: Amounts,
  change: (amount: number, resource: string) => number,
): Amounts {
  const result: Record<string, number> = {};
  for (const resource in from) result[resource] = change(amountOf(from, resource), resource);
  return result;
}

export const times = (from: Amounts, factor: number) => mapAmounts(from, (it) => it * factor);

/** The part of `a` that `b` covers. */
export function within(a: Amounts, b: Amounts): Amounts {
  return mapAmounts(a, (amount, resource) => Math.min(amount, amountOf(b, resource)));
}

export function isPool(resource: string): boolean {
  return resource.startsWith(poolPrefix);
}

export function poolName(pageBytes: number): string {
  return poolPrefix + formatBytes(pageBytes);
}

export function pageBytesOf(resource: string): number | undefined {
  return isPool(resource) ? parseQuantity(resource.slice(poolPrefix.length)) : undefined;
}

/** `memory` includes the huge page pools; this is the part outside them. */
export function ordinaryMemory(from: Amounts): number {
  let bytes = amountOf(from, "memory");
  for (const resource in from) if (isPool(resource)) bytes -= amountOf(from, resource);
  return bytes;
}

export function formatAmount(resource: string, amount: number): string {
  return /(memory|storage)$/.test(resource) || isPool(resource)
    ? formatBytes(amount)
    : String(amount);
}

export function formatAmounts(from: Amounts): string {
  return Object.entries(from)
    .map(([resource, amount]) => `${formatAmount(resource, amount)} ${resource}`)
    .join(", ");
}
