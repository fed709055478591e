import { z } from "zod";

export const applyBody = z.strictObject({
  items: z
    .array(z.unknown())
    .describe("Resources of any kind. If one is invalid, none is written."),
  dryRun: z.boolean().default(false),
});

const applied = z.object({
  kind: z.string(),
  name: z.string(),
  namespace: z.string().optional(),
  action: z.enum(["created", "configured", "unchanged"]),
  statusOwner: z.string().optional().describe("Set if the item's status was left to this owner."),
});
export type Applied = z.output<typeof applied>;

export const applyAnswer = z.object({
  items: z.array(applied),
  warnings: z.array(z.object({ path: z.string(), message: z.string() })),
});
