import { z } from "zod";
import { schedulingDomain } from "../../core/resources/pipeline.ts";

const shownStep = z.object({
  role: z.enum(["filter", "weigher", "detector"]),
  label: z.string().describe("What explanations call it."),
  summary: z.string().optional(),
  multiplier: z.number().optional(),
  params: z.unknown().optional(),
  sandboxed: z.boolean(),
  problem: z.string().optional().describe("Why it is broken, or left out."),
});
export type ShownStep = z.output<typeof shownStep>;

const shownPipeline = z.object({
  name: z.string(),
  domain: schedulingDomain,
  description: z.string().optional(),
  builtIn: z.boolean(),
  ready: z.boolean().describe("False if a filter is broken: it then refuses to serve."),
  steps: z.array(shownStep),
});
export type ShownPipeline = z.output<typeof shownPipeline>;

export const pipelineList = z.object({ items: z.array(shownPipeline) });
