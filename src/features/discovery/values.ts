import { quote } from "../../core/problems.ts";
import { KiB } from "../../core/quantity.ts";
import { maxId } from "./id-set.ts";
import type { Element } from "./xml.ts";

const prefixes = "kmgtpe";

/** A pebibyte. Sums of such sizes stay exact. */
const maxBytes = 2n ** 50n;

export const wholeNumberUpTo = (limit: number) => (text: string) => {
  if (/^\d+$/.test(text.trim()) && Number(text) <= limit) return Number(text);
  throw new Error(`must be a whole number up to ${limit}, not ${quote(text)}`);
};

export const parseId = wholeNumberUpTo(maxId);
export const parseCpuCount = wholeNumberUpTo(maxId + 1);

function bytesPerUnit(unit: string): bigint {
  if (/^(b|bytes?)$/i.test(unit)) return 1n;
  const [, prefix, suffix] = /^([kmgtpe])(ib|b)?$/.exec(unit.toLowerCase()) ?? [];
  if (!prefix) throw new Error(`has the unknown unit ${quote(unit)}; write one such as KiB or GB`);
  return (suffix === "b" ? 1000n : 1024n) ** BigInt(prefixes.indexOf(prefix) + 1);
}

/** Bytes, rounded up to whole KiB as libvirt does. */
export function parseSize(text: string, unit = "KiB"): number {
  const [digits] = /^\d{1,30}$/.exec(text.trim()) ?? [];
  if (!digits) throw new Error(`must be a whole number, not ${quote(text)}`);
  const bytes = BigInt(digits) * bytesPerUnit(unit);
  if (bytes > maxBytes) throw new Error(`must be at most 1 PiB, not ${digits} ${unit}`);
  return Math.ceil(Number(bytes) / KiB) * KiB;
}

/** A size in the text or an attribute of an element that names its unit. */
export function sizeIn(element: Element, from: "text" | `@${string}` = "text"): number {
  return element.read(from, (text) => parseSize(text, element.attribute("unit")));
}

export const sum = (values: readonly number[]) => values.reduce((all, it) => all + it, 0);
