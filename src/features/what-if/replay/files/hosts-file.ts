import type { Amounts } from "../../../../core/ledger/amounts.ts";
import { limits } from "../../../../core/limits.ts";
import type { TraceHost } from "../trace.ts";
import { asText, cellCountIn, commonColumns, distinct, sizeIn } from "./common-columns.ts";
import { memoryUnits, Numbers } from "./numbers.ts";
import { CellFault, type Column, type Row, Sheet, type Source } from "./sheet.ts";

const columns = [
  ["name", { isRequired: true, aliases: ["host", "hostname"] }],
  ...commonColumns,
  ["cellCpu", { aliases: ["cellcpus"] }],
  ["cellMemory", { units: memoryUnits }],
  ["cpuOvercommit", {}],
  ["memoryOvercommit", {}],
] as const;

type Name = (typeof columns)[number][0];

export function readHosts(source: Source) {
  const sheet = new Sheet(source, new Map<Name, Column>(columns));
  const numbers = new Numbers(
    sheet.delimiter,
    sheet.cellsOf("cpu", "memory", "cellCpu", "cellMemory", "cpuOvercommit", "memoryOvercommit"),
  );
  const once = distinct("host");
  const ratio = (text: string) => {
    const value = numbers.number(text);
    if (value < 1 || value > 1000) throw new CellFault("is not a ratio from 1 to 1000");
    return value;
  };
  const hosts = sheet.read((row): TraceHost => {
    const name = once(row.required("name", asText), row.line);
    const size = sizeIn(row, numbers);
    const overcommit = {
      cpu: row.optional("cpuOvercommit", ratio) ?? 1,
      memory: row.optional("memoryOvercommit", ratio) ?? 1,
    };
    const cells = cellsIn(row, numbers, size);
    return { name, zone: row.optional("zone", asText), size, cells, overcommit };
  });
  if (hosts.length > limits.hosts) {
    throw new Error(`${source.file} has ${hosts.length} hosts, and the limit is ${limits.hosts}`);
  }
  return { hosts, warnings: sheet.warnings };
}

function cellsIn(row: Row<Name>, numbers: Numbers, size: ReturnType<typeof sizeIn>): Amounts[] {
  const parts = (text: string) => text.split("|").map((part) => part.trim());
  const count = cellCountIn(row, numbers);
  const cpus = row.optional("cellCpu", (text) => parts(text).map(numbers.count)) ?? [];
  const memories =
    row.optional("cellMemory", (text, unit) => parts(text).map((it) => numbers.bytes(it, unit))) ??
    [];
  if (cpus.length !== memories.length) {
    throw new CellFault(`cellCpu lists ${cpus.length} cells, and cellMemory ${memories.length}`);
  }
  if (cpus.length > 0) {
    if (count !== undefined && count !== cpus.length) {
      throw new CellFault(`cells is ${count}, and cellCpu lists ${cpus.length}`);
    }
    return cpus.map((cpu, at) => ({ cpu, memory: memories[at] ?? 0 }));
  }
  if (!count) return [];
  if (size.cpu % count !== 0) {
    const advice = "give each cell's size in cellCpu and cellMemory";
    throw new CellFault(`${size.cpu} CPUs do not make ${count} equal cells; ${advice}`);
  }
  return new Array(count).fill({ cpu: size.cpu / count, memory: Math.floor(size.memory / count) });
}
