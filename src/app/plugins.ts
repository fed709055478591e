import { existsSync } from "node:fs";
import { register } from "node:module";
import { pathToFileURL } from "node:url";
import { vmDomain } from "../core/domains/vms/domain.ts";
import type { VmTerms } from "../core/domains/vms/vm.ts";
import type { Domain } from "../core/engine/domain.ts";
import type { Filter, Weigher } from "../core/engine/step.ts";
import { isObject } from "../core/json.ts";
import { messageOf } from "../core/problems.ts";

type VmStep = Filter<VmTerms> | Weigher<VmTerms>;

function isStep(value: unknown): value is VmStep {
  if (!isObject(value) || typeof value.bind !== "function") return false;
  return value.role === "filter" || value.role === "weigher";
}

async function stepsIn(file: string): Promise<VmStep[]> {
  if (!existsSync(file)) throw new Error("there is no such file");
  const exported: Readonly<Record<string, unknown>> = await import(pathToFileURL(file).href);
  const steps = [...new Set(Object.values(exported).flat().filter(isStep))];
  if (steps.length === 0) throw new Error("it exports nothing from defineFilter or defineWeigher");
  if (steps.some(({ name }) => typeof name !== "string" || name === "")) {
    throw new Error("each step needs a name");
  }
  return steps;
}

/** The VM domain, with the steps that these modules export. */
export async function vmDomainWith(plugins: readonly string[]): Promise<Domain<VmTerms>> {
  if (plugins.length === 0) return vmDomain;
  register("./plugin-resolver.js", import.meta.url);
  const steps: VmStep[] = [...vmDomain.filters, ...vmDomain.weighers];
  for (const file of plugins) {
    try {
      for (const step of await stepsIn(file)) {
        if (steps.some(({ name }) => name === step.name)) {
          throw new Error(`there is a step "${step.name}" already`);
        }
        steps.push(step);
      }
    } catch (error) {
      throw new Error(`cannot load the plugin ${file}: ${messageOf(error)}`);
    }
  }
  return {
    ...vmDomain,
    filters: steps.filter((step) => step.role === "filter"),
    weighers: steps.filter((step) => step.role === "weigher"),
  };
}
