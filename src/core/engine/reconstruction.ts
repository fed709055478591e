import { z } from "zod";
import type { Decision } from "./decision.ts";
import type { Refusals } from "./explanation.ts";

/** Marks a decision that was never made: a request rebuilt afterwards, on today's fleet. */
export const reconstruction = z.object({
  notice: z.string(),
  server: z.object({
    id: z.string(),
    name: z.string().optional(),
    status: z.string(),
    host: z.string().optional(),
    fault: z.string().optional().describe("Nova's own message."),
  }),
  unknowns: z.array(z.string()).describe("What may have counted then, and could not be known."),
});
export type Reconstruction = z.output<typeof reconstruction>;

export type Reconstructed = Readonly<{
  decision: Decision;
  refusals: Refusals | undefined;
  reconstruction: Reconstruction;
}>;

/** Finds a workload outside the journal, by its id or its name. */
export type Reconstructor = (
  idOrName: string,
) => Promise<Readonly<{ workloadId: string; reconstruct(): Promise<Reconstructed> }> | undefined>;
