import { isObject, type JsonObject } from "../../core/json.ts";
import { isPool } from "../../core/ledger/amounts.ts";
import { type Path, type Problem, problemAt } from "../../core/problems.ts";
import { MiB, parseQuantity } from "../../core/quantity.ts";
import type { Review } from "./review.ts";

const reported = ["capacity", "effectiveCapacity", "allocation", "cells", "instances", "traits"];

/** Slips in a hand-written Hypervisor that pass the schema, and would misstate its room. */
export function reviewHypervisor({ spec, status }: JsonObject): Review {
  const warnings = reported
    .filter((field) => isObject(spec) && field in spec)
    .map((field) => problemAt(["spec", field], "has no effect here; it belongs under status"));
  const problems: Problem[] = [];
  warnings.push(...oddSizes(status, ["status"]));
  const ids = new Set<unknown>();
  const cells: unknown[] = isObject(status) && Array.isArray(status.cells) ? status.cells : [];
  for (const [index, cell] of cells.entries()) {
    const at = ["status", "cells", index];
    warnings.push(...oddSizes(cell, at));
    if (!isObject(cell) || typeof cell.cellID !== "number") continue;
    if (ids.has(cell.cellID)) {
      problems.push(problemAt([...at, "cellID"], `there is a cell ${cell.cellID} already`));
    }
    ids.add(cell.cellID);
  }
  return { problems, warnings };
}

function oddSizes(room: unknown, at: Path): Problem[] {
  if (!isObject(room) || !isObject(room.capacity)) return [];
  return Object.entries(room.capacity).flatMap(([resource, amount]) => {
    if (resource !== "memory" && !isPool(resource)) return [];
    const bytes = parseQuantity(String(amount));
    if (!bytes || bytes >= MiB) return [];
    const message = `is only ${bytes} bytes; give a size with a unit, as in 16Gi`;
    return [problemAt([...at, "capacity", resource], message)];
  });
}
