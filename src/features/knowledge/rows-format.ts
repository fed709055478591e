import { z } from "zod";

export const rowsPath = (name: string) => `/v1/datasources/${name}/rows`;

export const rowPage = z.object({
  datasource: z.string(),
  table: z.string(),
  syncedAt: z.iso.datetime().describe("Pages with the same time are of the same sync."),
  problem: z.string().optional().describe("Why the last sync failed, if it did."),
  total: z.int(),
  offset: z.int(),
  items: z.array(z.record(z.string(), z.unknown())),
});
export type RowPage = z.output<typeof rowPage>;
