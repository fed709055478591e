import type { Store } from "../../adapters/store/store.ts";
import { parse } from "../../core/problems.ts";
import { virtualKubelet } from "../../core/resources/offloading-names.ts";
import {
  isLiqosImage,
  optionsRefOf,
  templateOf,
  type VirtualNode,
} from "../../core/resources/virtual-node.ts";
import { type VkOptions, vkOptionsTemplateKind } from "../../core/resources/vk-options-template.ts";
import { flagsIn } from "./arguments.ts";
import { virtualKubeletCommand } from "./kubelet/command.ts";

/** In a pod, the local cluster is reached with the ServiceAccount alone. */
const outOfPlace = ["--kubeconfig", "--context"];

const isTunable = (flag: string) =>
  !outOfPlace.includes(flag) && virtualKubeletCommand().options.some(({ long }) => long === flag);

/** Those that a VirtualNode names: empty if it names none, and undefined if they are missing. */
export async function readOptions(store: Store, node: VirtualNode): Promise<VkOptions | undefined> {
  const ref = optionsRefOf(node);
  if (!ref) return {};
  const found = await store.get({ kind: vkOptionsTemplateKind, ...ref });
  return found && (parse(vkOptionsTemplateKind.schema, found).spec ?? {});
}

/** A VirtualNode's own word counts first, then its VkOptionsTemplate, then the server's. */
export function optionsOf({ spec }: VirtualNode, named: VkOptions, server: VkOptions) {
  const { metadata, spec: deployment } = templateOf(spec);
  const pod = deployment?.template;
  const container = pod?.spec?.containers?.find(({ name }) => name === virtualKubelet);
  const images = [container?.image, named.containerImage, server.containerImage];
  const given = [...flagsIn(named.extraArgs ?? []), ...flagsIn(container?.args ?? [])];
  return {
    ...server,
    ...named,
    createNode: spec.createNode ?? named.createNode ?? true,
    disableNetworkCheck: spec.disableNetworkCheck ?? named.disableNetworkCheck ?? false,
    containerImage: images.find((it) => it && !isLiqosImage(it)),
    resources: container?.resources ?? named.resources,
    // Liqo's kubelet has many more flags, any of which would keep Berth's from starting.
    extraFlags: [...new Map(given)].filter(([name]) => isTunable(name)),
    extraLabels: { ...named.extraLabels, ...metadata?.labels, ...pod?.metadata?.labels },
    extraAnnotations: {
      ...named.extraAnnotations,
      ...metadata?.annotations,
      ...pod?.metadata?.annotations,
    },
  };
}
export type Options = ReturnType<typeof optionsOf>;
