import {
  type Amounts,
  amountOf,
  formatAmount,
  formatAmounts,
} from "../../../core/ledger/amounts.ts";
import type { Blocker } from "../../../core/planner/plan.ts";
import { MiB } from "../../../core/quantity.ts";
import { countOf } from "../../../core/text.ts";
import { toCsv } from "../../../runtime/cli/csv.ts";
import { tellUnchecked } from "../../../runtime/cli/plans.ts";
import { type Line, styled, table } from "../../../runtime/cli/terminal.ts";
import type {
  CapacityAnswer,
  Count,
  FailuresAnswer,
  FlavorsAnswer,
  LeftOut,
  Limit,
  Tally,
} from "./formats.ts";

const homelessShown = 5;
/** More rows than this do not go across a terminal. */
const mostColumns = 8;

const rowName = (name: string) => name || "(none)";

export function tellCount(answer: CapacityAnswer): Line[] {
  const { fits, flavor, resources, hosts, hostsWithRoom, rows, by, limits } = answer;
  const size = flavor ? `${flavor} (${formatAmounts(resources)})` : formatAmounts(resources);
  const headline: Line =
    fits > 0
      ? [
          styled("green", `${fits} more`),
          ` of ${size} fit, on ${hostsWithRoom} of ${countOf(hosts, "host")}.`,
        ]
      : [styled("red", "No more"), ` of ${size} fit.`];
  const cells = (row: Tally) => [
    ...[`${row.fits}`, `${row.hostsWithRoom}/${row.hosts}`, mainLimit(row)],
    ...[formatAmounts(row.free), strandedIn(row)],
  ];
  const lines = rows.map((row) => [rowName(row.name), ...cells(row)]);
  if (rows.length > 1) lines.push(["(all)", ...cells(answer)]);
  const header = [by.toUpperCase(), "FITS", "HOSTS", "LIMITED BY", "FREE", "STRANDED"];
  return [
    headline,
    ...tellLeftOut(answer.without),
    ...section(undefined, rows.length > 0 ? table(header, lines) : []),
    ...section(
      fits > 0 ? "What stops the next one" : "Why",
      limits.map((it) => `  ${countOf(it.hosts, "host")}: ${it.example}`),
    ),
    ...remarks([answer]),
  ];
}

export function tellFlavors({ flavors, without }: FlavorsAnswer): Line[] {
  if (flavors.length === 0) return ["The cloud has no flavors."];
  const names = [...new Set(flavors.flatMap(({ rows }) => rows.map(({ name }) => name)))];
  const columns = names.length > 1 && names.length <= mostColumns ? names : [];
  const rows = flavors.map((count) => [
    ...[count.flavor ?? "", formatAmounts(count.resources), `${count.fits}`],
    ...columns.map((name) => `${count.rows.find((row) => row.name === name)?.fits ?? 0}`),
    ...[mainLimit(count), strandedIn(count)],
  ]);
  return [
    ...table(["FLAVOR", "SIZE", "FITS", ...columns.map(rowName), "LIMITED BY", "STRANDED"], rows),
    "",
    "Each flavor is counted by itself, in the same room.",
    ...(names.length > mostColumns ? [`--csv has all ${names.length} rows of each.`] : []),
    ...tellLeftOut(without),
    ...remarks(flavors),
  ];
}

export function tellFailures({ checked, atRisk, without, unchecked }: FailuresAnswer): Line[] {
  const tried = countOf(checked, "host");
  const headline: Line =
    atRisk.length === 0
      ? [styled("green", "No host is at risk"), `: the VMs of each fit elsewhere (${tried} tried).`]
      : [
          styled("red", `${atRisk.length} of ${tried}`),
          " cannot fail without leaving VMs with no host.",
        ];
  const rows = atRisk.map(({ host, zone = "", workloads, homeless }) => [
    ...[host, zone, `${homeless.length}/${workloads}`],
    ...homeless.slice(0, 1).map(tellBlocker),
  ]);
  return [
    headline,
    ...tellLeftOut(without),
    ...section(
      undefined,
      rows.length > 0 ? table(["HOST", "ZONE", "HOMELESS", "FOR EXAMPLE"], rows) : [],
    ),
    ...remarks([{ notes: [], unchecked }]),
  ];
}

export function asCsv(counts: readonly Count[], by: string): string {
  const figures = (amounts: Amounts) => [
    amountOf(amounts, "cpu"),
    amountOf(amounts, "memory") / MiB,
  ];
  const header = `flavor,cpu,memory_mib,${by},fits,hosts,hosts_with_room,limited_by,free_cpu,free_memory_mib,stranded_cpu,stranded_memory_mib`;
  const rows = counts.flatMap(({ flavor, resources, rows }) =>
    rows.map((row) => [
      ...[flavor, ...figures(resources), row.name, row.fits, row.hosts, row.hostsWithRoom],
      ...[mainLimit(row), ...figures(row.free), ...figures(row.stranded)],
    ]),
  );
  return toCsv(header.split(","), rows);
}

function tellLeftOut(leftOut: LeftOut | undefined): Line[] {
  if (!leftOut) return [];
  const { hosts, workloads, homeless } = leftOut;
  const [opening, vms] = [`Left out: ${countOf(hosts, "host")}`, countOf(workloads, "VM")];
  if (workloads === 0) return [`${opening}, with no VMs listed.`];
  if (!homeless) return [`${opening}, and the ${vms} there. --rehome places those first.`];
  if (homeless.length === 0) return [`${opening}. Room for the ${vms} there was taken first.`];
  const more = homeless.length - homelessShown;
  return [
    [`${opening}. `, styled("red", `Of the ${vms} there, ${homeless.length} would have no host:`)],
    ...homeless.slice(0, homelessShown).map((it) => `  ${tellBlocker(it)}`),
    ...(more > 0 ? [`  and ${more} more`] : []),
  ];
}

const tellBlocker = ({ workload, message }: Blocker) => `${workload}: ${message}`;

function mainLimit({ limits: [limit] }: Tally): string {
  return limit ? labelOf(limit) : "";
}

function labelOf({ code, resource }: Limit): string {
  if (code === "no-room") return `${resource}`;
  return code === "no-room-on-cell" ? `${resource} per cell` : code;
}

function strandedIn({ free, stranded }: Tally): string {
  const parts = Object.entries(stranded).flatMap(([resource, amount]) => {
    const percent = Math.round((100 * amount) / amountOf(free, resource));
    return amount > 0 ? `${formatAmount(resource, amount)} ${resource} (${percent}%)` : [];
  });
  return parts.join(", ") || "nothing";
}

function remarks(counts: readonly Pick<Count, "notes" | "unchecked">[]): Line[] {
  const notes = new Set(counts.flatMap((it) => it.notes));
  return section(undefined, [...tellUnchecked(counts), ...notes]);
}

function section(title: string | undefined, lines: readonly Line[]): Line[] {
  if (lines.length === 0) return [];
  return ["", ...(title ? [styled("bold", title)] : []), ...lines];
}
