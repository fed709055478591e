import { z } from "zod";
import { decisionSummary } from "../../core/engine/decision.ts";

export const reportPath = "/v1/shadow-report";

export const shadowReport = z.object({
  since: z.string().describe("Later than asked if there were too many decisions to read."),
  calls: z.int(),
  agreed: z.int(),
  preferredAnother: z.int().describe("The choice was acceptable, and not Berth's first."),
  vetoed: z.int(),
  foundRoom: z.int().describe("The other scheduler found no host, and Berth did."),
  reasons: z.array(z.object({ step: z.string(), code: z.string(), calls: z.int() })),
  vetoes: z.array(decisionSummary).describe("The newest first, up to `limit`."),
  differences: z.array(decisionSummary).describe("The other disagreements, likewise."),
});
export type ShadowReport = z.output<typeof shadowReport>;
