import { z } from "zod";
import { type Amounts, isPool } from "../ledger/amounts.ts";
import { quote } from "../problems.ts";
import { formatQuantity, parseQuantity } from "../quantity.ts";

const notQuantity = ({ input }: { input?: unknown }) =>
  input === undefined
    ? "is required"
    : `must be a quantity such as 8, 512Mi or 16Gi, not ${quote(input)}`;

/** A Kubernetes quantity, read as whole units. */
export const quantity = z
  .union([z.string(), z.number()], { error: notQuantity })
  .transform((input, context) => {
    const units = parseQuantity(input);
    if (units === undefined) context.addIssue({ code: "custom", message: notQuantity({ input }) });
    return units ?? 0;
  });

export const resourceName = z
  .string()
  .regex(/^[A-Za-z0-9][\w./-]{0,252}$/, "must be a resource name such as cpu or example.com/gpu");

export const quantities = z.record(resourceName, quantity);

/** Amounts as a resource has them: `8` CPUs, `32Gi` of memory. */
export function asQuantities(amounts: Amounts): Record<string, string> {
  return Object.fromEntries(
    Object.entries(amounts).map(([resource, amount]) => [
      resource,
      resource === "memory" || isPool(resource) ? formatQuantity(amount) : `${amount}`,
    ]),
  );
}

/** Quantities that Kubernetes has checked, left as text: a CPU's may be a fraction. */
export const resourceList = z.record(z.string(), z.union([z.string(), z.number()]));
export type ResourceList = z.output<typeof resourceList>;

export const stringMap = z.record(z.string(), z.string());

export const timestamp = z.iso.datetime({
  offset: true,
  error: ({ input }) => `must be a time such as 2030-01-31T12:00:00Z, not ${quote(input)}`,
});

export const objectReference = z.object({
  name: z.string().optional(),
  namespace: z.string().optional(),
});

export const condition = z.object({
  type: z.string().min(1),
  status: z.enum(["True", "False", "Unknown"]),
  reason: z.string().optional(),
  message: z.string().optional(),
  lastTransitionTime: timestamp.optional(),
  observedGeneration: z.int().optional(),
});
export type Condition = z.output<typeof condition>;

export const conditions = z.array(condition).optional();

/** Those of a Pod or a Node, which nothing validates. Each is kept whole, to be written back. */
export const reportedConditions = z
  .array(
    z.looseObject({
      type: z.string(),
      status: z.string(),
      reason: z.string().optional(),
      message: z.string().optional(),
    }),
  )
  .optional();

export function findCondition(
  status: Readonly<{ conditions?: readonly Condition[] | undefined }> | undefined,
  type: string,
): Condition | undefined {
  return status?.conditions?.find((it) => it.type === type);
}

/** Sets some conditions and keeps the rest. One whose status is unchanged keeps its time. */
export function withConditions(
  current: readonly Condition[] = [],
  wanted: readonly Condition[],
  now: number,
): Condition[] {
  const merged = new Map(current.map((it) => [it.type, it]));
  for (const next of wanted) {
    const before = merged.get(next.type);
    const since = before?.status === next.status ? before.lastTransitionTime : undefined;
    merged.set(next.type, { ...next, lastTransitionTime: since ?? timestampOf(now) });
  }
  return [...merged.values()];
}

/** Kubernetes keeps whole seconds. */
export function timestampOf(time: number): string {
  return new Date(time).toISOString().replace(/\.\d+Z$/, "Z");
}
