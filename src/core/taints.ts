import type { Taint } from "./resources/node.ts";
import type { Toleration } from "./resources/pod.ts";

export function tolerates(tolerations: readonly Toleration[], taint: Taint): boolean {
  return tolerations.some(
    ({ key, effect, operator, value = "" }) =>
      (!effect || effect === taint.effect) &&
      (!key || key === taint.key) &&
      (operator === "Exists" ||
        ((operator || "Equal") === "Equal" && value === (taint.value ?? ""))),
  );
}

/** As kubectl writes it: `key=value:effect`. */
export function describeTaint({ key, value, effect }: Taint): string {
  return `${key}${value ? `=${value}` : ""}:${effect}`;
}

/** Kubernetes sets these from a node's state, and takes them off again by itself. */
export const isPassing = ({ key }: Taint) => /^node\.(cloudprovider\.)?kubernetes\.io\//.test(key);
