import type { Amounts, SchedulingDomain } from "../api/types.ts";

const whole = new Intl.NumberFormat("en");
const rough = new Intl.NumberFormat("en", { maximumFractionDigits: 1 });
const byteUnits = ["B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"];

export const count = (value: number) => whole.format(value);

export const countOf = (value: number, noun: string) =>
  `${count(value)} ${noun}${value === 1 ? "" : "s"}`;

export const percent = (part: number, of: number) =>
  `${of > 0 ? Math.round((100 * part) / of) : 0}%`;

/** The server's messages are made to follow a colon. One that starts with a name keeps its case. */
export function sentence(text: string): string {
  const opened = text.replace(/^[a-z](?=[a-z']*\s)/, (letter) => letter.toUpperCase());
  return /[.?!]$/.test(opened) ? opened : `${opened}.`;
}

const isInBytes = (resource: string) => /(memory|storage)$|^hugepages-/.test(resource);

export function amount(resource: string, value = 0): string {
  if (resource === "millicpu") return whole.format(value / 1000);
  if (resource === "gigabytes") return amount("storage", value * 2 ** 30);
  if (!isInBytes(resource) || value === 0) return count(value);
  const power = Math.min(Math.floor(Math.log2(Math.abs(value)) / 10), byteUnits.length - 1);
  return `${rough.format(value / 1024 ** power)}\u00a0${byteUnits[power]}`;
}

const resourceNames = new Map([
  ["cpu", "CPU"],
  ["millicpu", "CPU"],
  ["memory", "Memory"],
  ["storage", "Storage"],
  ["gigabytes", "Storage"],
  ["pcpu", "Pinned CPU"],
  ["pods", "Pods"],
]);
const usualOrder = [...resourceNames.keys()];

export const resourceName = (resource: string) =>
  resourceNames.get(resource) ?? resource.replace(/^hugepages-(.*)/, "$1 pages");

/** The usual ones first. */
export function resourcesIn(amounts: Amounts): string[] {
  const rank = (it: string) => (resourceNames.has(it) ? usualOrder.indexOf(it) : usualOrder.length);
  return Object.keys(amounts).sort((a, b) => rank(a) - rank(b) || a.localeCompare(b));
}

/** `8 CPU, 32 GiB`. */
export function size(amounts: Amounts = {}): string {
  const parts = resourcesIn(amounts)
    .filter((resource) => amounts[resource])
    .map((resource) => {
      const figure = amount(resource, amounts[resource]);
      return resource === "memory" || resource === "gigabytes"
        ? figure
        : `${figure}\u00a0${resourceName(resource)}`;
    });
  return parts.join(", ") || "–";
}

export const domainNames: Readonly<Record<SchedulingDomain, string>> = {
  nova: "VMs",
  cinder: "Volumes",
  manila: "Shares",
  pods: "Pods",
  machines: "Machines",
};

const isDomain = (text: string): text is SchedulingDomain => Object.hasOwn(domainNames, text);

export const domainFrom = (text = "") => (isDomain(text) ? text : "nova");

export const listIn = (text = "") => [...new Set(text.split(/[\s,]+/).filter(Boolean))];
