import { formatAmount } from "../../core/ledger/amounts.ts";
import { parseQuantity } from "../../core/quantity.ts";
import { type Line, styled, table } from "../../runtime/cli/terminal.ts";
import type { DiscoveredStatus } from "./status.ts";

type Quantities = Readonly<Record<string, string>>;

const shown = (from: Quantities, resource: string) =>
  formatAmount(resource, parseQuantity(from[resource] ?? 0) ?? 0);

/** A discovered host, for people. */
export function summary(name: string, status: DiscoveredStatus): Line[] {
  const { capacity, allocation, cells = [], instances, domainCapabilities } = status;
  const known = (label: string, value = "unknown") =>
    value === "unknown" ? [] : `${label} ${value}`;
  const facts = [
    status.capabilities.cpuArch,
    domainCapabilities?.hypervisorType ?? [],
    known("hypervisor", status.hypervisorVersion),
    known("libvirt", status.libVirtVersion),
    status.operatingSystem?.prettyVersion ?? [],
  ].flat();
  const resources = [
    ...new Set(["cpu", "memory", ...Object.keys({ ...capacity, ...allocation })]),
  ].filter((it) => shown(capacity, it) !== "0" || shown(allocation, it) !== "0");
  const titles = resources.map((it) => it.replace(/^[a-z]+/, (word) => word.toUpperCase()));
  const room = (it: Pick<DiscoveredStatus, "capacity" | "allocation">) =>
    resources.map((resource) => {
      const used = shown(it.allocation, resource);
      return resource in it.capacity ? `${used} of ${shown(it.capacity, resource)}` : used;
    });
  const guests = instances.map((it) => [
    it.name,
    it.active ? "active" : "shut off",
    ...resources.map((resource) => shown(it.resources, resource)),
    it.berth.cells.map((cell) => cell.cellID).join(",") || "any",
    it.id,
  ]);
  return [
    [styled("bold", name), `: ${facts.join(", ")}`],
    "",
    ...table(
      ["IN USE", ...titles],
      [["host", ...room(status)], ...cells.map((cell) => [`cell ${cell.cellID}`, ...room(cell)])],
    ),
    "",
    ...(guests.length > 0
      ? table(["INSTANCE", "STATE", ...titles, "CELLS", "ID"], guests)
      : ["There are no instances."]),
  ];
}
