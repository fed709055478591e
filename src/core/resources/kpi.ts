import { z } from "zod";
import { conditions } from "./fields.ts";
import { conditionColumn, type Kind, resourceSchema } from "./kind.ts";
import { dependencies } from "./knowledge.ts";

const spec = z.object({
  schedulingDomain: z.string().optional(),
  description: z.string().optional(),
  impl: z.string().describe("Which metrics to export, such as vm_faults_kpi."),
  opts: z.looseObject({}).optional().describe("The options of that impl."),
  dependencies: dependencies.optional().describe("Its metrics are there while all are ready."),
});
export type KpiSpec = z.output<typeof spec>;

const status = z.object({
  readyDependencies: z.int().optional(),
  totalDependencies: z.int().optional(),
  dependenciesReadyFrac: z.string().optional(),
  conditions,
});

const schema = resourceSchema({ spec, status: status.optional() });
export type Kpi = z.output<typeof schema>;

export const kpiKind: Kind<Kpi> = {
  apiVersion: "cortex.cloud/v1alpha1",
  kind: "KPI",
  plural: "kpis",
  schema,
  exhaustive: true,
  statusOwner: "the scheduler",
  columns: [
    { name: "Domain", path: ".spec.schedulingDomain" },
    { name: "Impl", path: ".spec.impl" },
    { name: "Dependencies", path: ".status.dependenciesReadyFrac" },
    conditionColumn("Ready", "Ready"),
    conditionColumn("Reason", "Ready", "reason"),
  ],
};
