import { z } from "zod";
import { type Kind, resourceSchema } from "./kind.ts";

const schema = resourceSchema({
  spec: z.object({
    projects: z.array(z.string().min(1)).describe('The ids of projects, or "*" for all of them.'),
  }),
});
export type ShadowExemption = z.output<typeof schema>;

/** Names the projects that get Berth's own answer from a server in shadow mode. */
export const shadowExemptionKind: Kind<ShadowExemption> = {
  apiVersion: "scheduling.berth/v1alpha1",
  kind: "ShadowExemption",
  plural: "shadowexemptions",
  schema,
  exhaustive: true,
  columns: [{ name: "Projects", path: ".spec.projects" }],
};
