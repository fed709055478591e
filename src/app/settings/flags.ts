import { z } from "zod";

/** How a setting looks as a flag, which also names its variable, and what it does. */
export const flags = z.registry<{ flag: string; help: string }>();

export function setting<T extends z.ZodType>(flag: string, help: string, schema: T): T {
  const described: z.ZodType = schema;
  flags.add(described, { flag, help });
  return schema;
}
