import { readFileSync } from "node:fs";
import { toCsv } from "../../src/runtime/cli/csv.ts";
import { publicData } from "../../test/support/public-data.ts";

export type Cell = Readonly<{ cpu: number; gib: number }>;
export type PlainHost = Readonly<{ name: string; cells: readonly Cell[] }>;
export type PlainVm = Cell &
  Readonly<{ id: string; cells: number; start?: number; end?: number; apart?: string }>;

/** One run of an experiment, in terms that owe nothing to Berth's own. */
export type Scenario = Readonly<{
  hosts: readonly PlainHost[];
  vms: readonly PlainVm[];
  untilRefused: boolean;
}>;

const rowsOf = (path: string, separator: string) =>
  readFileSync(publicData(`traces/${path}`), "utf8")
    .trim()
    .split(/\r?\n/)
    .map((line) => line.split(separator));

/** Huawei's three request lists, each on 855 empty hosts of uneven cells, until the first refusal. */
export function fillScenarios(): Scenario[] {
  const hosts = rowsOf("huawei-numa/csv/PM_res.csv", ",")
    .slice(1, 856)
    .map((row, at) => ({
      name: `host-${at}`,
      cells: [0, 2].map((column) => ({ cpu: Number(row[column]), gib: Number(row[column + 1]) })),
    }));
  return ["C1", "C2", "C3"].map((list) => ({
    hosts,
    vms: rowsOf(`huawei-numa/csv/VM_data_${list}.csv`, ",")
      .slice(1)
      .map(([cpu, gib, cells, strategy, group], at) => ({
        id: `vm-${at}`,
        cpu: Number(cpu),
        gib: Number(gib),
        cells: Number(cells),
        apart: strategy === "anti-affinity" ? `group-${group}` : undefined,
      })),
    untilRefused: true,
  }));
}

/** Azure's batches, dealt out in turn to eight shards, of which the first four are played. */
function azureShards(): PlainVm[][] {
  const flavors = new Map(
    rowsOf("azure-2017/flav_map.txt", " ").map(([size, letter]) => [letter, size.split(",")]),
  );
  // Sorted, so each bin is left with its largest value.
  const lifetimes = new Map(
    rowsOf("azure-2017/v1.interval_map.txt", " ").map(([seconds, bin]) => [`U${bin}`, +seconds]),
  );
  const fates = rowsOf("azure-2017/v1.test.c2591400.txt", " ");
  const shards = Array.from({ length: 8 }, (): PlainVm[] => []);
  let batch = 0;
  for (const [step, [time, tokens]] of rowsOf("azure-2017/v1.test.txt", " ").entries()) {
    const bins = fates[step][1].split(",");
    for (const [at, token] of tokens.split(",").entries()) {
      if (token === "|") {
        batch++;
        continue;
      }
      const [cpu, gib] = (flavors.get(token) ?? []).map(Number);
      const [start, lifetime] = [Number(time), lifetimes.get(bins[at])];
      const end = lifetime === undefined ? undefined : start + Math.max(lifetime, 300);
      const shard = shards[batch % 8];
      shard.push({ id: `vm-${shard.length}`, cpu, gib, cells: cpu === 16 ? 2 : 1, start, end });
    }
  }
  return shards.slice(0, 4);
}

function churnScenarios(hostCounts: readonly number[]): Scenario[] {
  const cells = [0, 1].map(() => ({ cpu: 32, gib: 128 }));
  return azureShards().map((vms, shard) => ({
    hosts: Array.from({ length: hostCounts[shard] }, (_, at) => ({ name: `host-${at}`, cells })),
    vms,
    untilRefused: false,
  }));
}

/** The fewest hosts that cover each shard's peak. */
export const tightScenarios = () => churnScenarios([135, 126, 124, 129]);
export const roomyScenarios = () => churnScenarios([200, 200, 200, 200]);

/** As `berth replay` reads them. */
export function filesOf({ hosts, vms }: Scenario) {
  const sum = (values: number[]) => values.reduce((a, b) => a + b);
  return {
    hosts: toCsv(
      ["name", "cpu", "memory_gib", "cellCpu", "cellMemory_gib"],
      hosts.map(({ name, cells }) => {
        const [cpus, gibs] = [cells.map(({ cpu }) => cpu), cells.map(({ gib }) => gib)];
        return [name, sum(cpus), sum(gibs), cpus.join("|"), gibs.join("|")];
      }),
    ),
    workloads: toCsv(
      ["id", "cpu", "memory_gib", "cells", "start", "end", "group", "policy"],
      vms.map((vm) => {
        const { id, cpu, gib, cells, start, end, apart } = vm;
        return [id, cpu, gib, cells, start, end, apart, apart && "anti-affinity"];
      }),
    ),
  };
}
