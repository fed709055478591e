import { z } from "zod";

export const rowsPath = (name: string) => `/v1/datasources/${name}/rows`;

export const featuresPath = (name: string) => `/v1/knowledges/${name}/features`;

const paging = {
  total: z.int(),
  offset: z.int(),
  items: z.array(z.record(z.string(), z.unknown())),
};

export const featurePage = z.object({
  knowledge: z.string(),
  extractor: z.string(),
  dataAsOf: z.iso.datetime().describe("Of the input that goes stale first."),
  isStale: z.boolean(),
  problem: z.string().optional().describe("Why there are no newer features, if there are none."),
  ...paging,
});
export type FeaturePage = z.output<typeof featurePage>;

export const rowPage = z.object({
  datasource: z.string(),
  table: z.string(),
  syncedAt: z.iso.datetime().describe("Pages with the same time are of the same sync."),
  problem: z.string().optional().describe("Why the last sync failed, if it did."),
  ...paging,
});
export type RowPage = z.output<typeof rowPage>;
