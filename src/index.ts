/** What a plugin needs to define filters and weighers of its own. */
export { z } from "zod";
export type { Vm as Workload, VmHost as Host } from "./core/domains/vms/vm.ts";
export { defineFilter, defineWeigher } from "./core/domains/vms/vm.ts";
export type { Verdict } from "./core/ledger/verdict.ts";
export { never, notNow, pass, unchecked } from "./core/ledger/verdict.ts";
