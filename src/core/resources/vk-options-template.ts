import { z } from "zod";
import { stringMap } from "./fields.ts";
import { type Kind, resourceSchema } from "./kind.ts";
import { offloadingApi } from "./offloading-names.ts";
import { passedOn } from "./virtual-node.ts";

const spec = z.object({
  createNode: z.boolean().optional().describe("For a VirtualNode that does not say."),
  disableNetworkCheck: z.boolean().optional().describe("For a VirtualNode that does not say."),
  containerImage: z.string().optional().describe("An image of Berth. Default: the server's own."),
  pullPolicy: z.enum(["Always", "IfNotPresent", "Never"]).optional(),
  imagePullSecrets: z.array(z.object({ name: z.string() })).optional(),
  replicas: z.int().min(0).optional().describe("Default 1. They elect one leader."),
  resources: passedOn.optional(),
  tolerations: z.array(passedOn).optional(),
  nodeSelector: stringMap.optional(),
  extraArgs: z.array(z.string()).optional(),
  extraLabels: stringMap.optional().describe("Put on the Deployment and its pods."),
  extraAnnotations: stringMap.optional().describe("Put on the Deployment and its pods."),
});
export type VkOptions = z.output<typeof spec>;

const schema = resourceSchema({ spec: spec.optional() });
export type VkOptionsTemplate = z.output<typeof schema>;

export const vkOptionsTemplateKind: Kind<VkOptionsTemplate> = {
  apiVersion: offloadingApi,
  kind: "VkOptionsTemplate",
  plural: "vkoptionstemplates",
  shortNames: ["vkot"],
  namespaced: true,
  schema,
  exhaustive: true,
  columns: [{ name: "Image", path: ".spec.containerImage" }],
};
