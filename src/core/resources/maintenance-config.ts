import { z } from "zod";
import { quote } from "../problems.ts";
import { type Kind, resourceSchema } from "./kind.ts";
import { maintenanceApi, seconds } from "./node-maintenance.ts";

/** The one configuration that counts, in Berth's own namespace. */
export const maintenanceConfigName = "default";

const isLimit = (it: number | string) =>
  typeof it === "number" ? Number.isInteger(it) && it >= 0 : /^(100|\d\d?)%$/.test(it);

const notLimit = ({ input }: { input?: unknown }) =>
  `must be a whole number from 0, or a share such as "10%", not ${quote(input)}`;

const limit = z
  .union([z.number(), z.string()], { error: notLimit })
  .refine(isLimit, { error: notLimit });
export type Limit = z.output<typeof limit>;

export const weekdays = ["Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"] as const;

const notClockTime = ({ input }: { input?: unknown }) =>
  `must be a time of day in quotes, such as "22:00", not ${quote(input)}`;

const clockTime = z
  .string({ error: notClockTime })
  .regex(/^(([01]\d|2[0-3]):[0-5]\d|24:00)$/, { error: notClockTime });

function isTimeZone(timeZone: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone }));
  } catch {
    return false;
  }
}

const window = z.object({
  days: z.array(z.enum(weekdays)).min(1).optional().describe("On which it opens. Default: all."),
  start: clockTime,
  end: clockTime.describe("On the next day, unless it is later than start."),
  timeZone: z.string().refine(isTimeZone, {
    error: ({ input }) => `must be a time zone such as Europe/Berlin or UTC, not ${quote(input)}`,
  }),
});
export type Window = z.output<typeof window>;

const windows = z.array(window).optional().describe("Requests are granted only within one.");

const limits = {
  maxParallelOperations: limit
    .optional()
    .describe("Hosts in maintenance at once. A share is rounded up, and 0 is no limit."),
  maxUnavailable: limit
    .optional()
    .describe("Hosts that are down, closed or in maintenance. A share is rounded down."),
};

const budget = z.object({
  name: z.string().min(1),
  selector: z.string().optional().describe("Its hosts, as in pool=gpu. Default: all."),
  perLabel: z.string().min(1).optional().describe("The limits hold for each value of this label."),
  oneAtATime: z.boolean().optional().describe("Only one value of perLabel is worked on at once."),
  ...limits,
  windows,
});
export type Budget = z.output<typeof budget>;

const spec = z.object({
  ...limits,
  maxNodeMaintenanceTimeSeconds: seconds.describe("How long a Node stays Ready. Default 3600."),
  logLevel: z.enum(["debug", "info", "error"]).optional().describe("Unused: see --log-level."),
  berth: z
    .object({
      budgets: z.array(budget).optional().describe("A grant must meet all that select its host."),
      windows,
      maxWaitSeconds: seconds.describe("Requests that are older go first. Default 3600."),
      drainDeadlineSeconds: seconds.describe("Then a drain fails. Default 14400; 0 is never."),
      maxFailedDrains: z.int().min(1).optional().describe("So many halt the queue. Default 3."),
      maxHypervisorMaintenanceTimeSeconds: seconds.describe(
        "How long a Hypervisor stays Ready. Default: for ever.",
      ),
    })
    .optional(),
});
export type MaintenanceConfigSpec = z.output<typeof spec>;

const schema = resourceSchema({ spec: spec.optional() });

export const maintenanceConfigKind: Kind<z.output<typeof schema>> = {
  apiVersion: maintenanceApi,
  kind: "MaintenanceOperatorConfig",
  plural: "maintenanceoperatorconfigs",
  namespaced: true,
  schema,
  exhaustive: true,
  columns: [
    { name: "Parallel", path: ".spec.maxParallelOperations" },
    { name: "Unavailable", path: ".spec.maxUnavailable" },
  ],
};
