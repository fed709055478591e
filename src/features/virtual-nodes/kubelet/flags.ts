/**
 * The flags of `berth virtual-kubelet` that the controller sets, under Liqo's names. It finds its
 * own cluster as `berth serve` does, with `--service-account` or `--kubeconfig`.
 *
 * Its Deployment may go only once `remoteObjectsFinalizer` is off the VirtualNode.
 */
export const flags = {
  foreignClusterId: "--foreign-cluster-id",
  homeClusterId: "--home-cluster-id",
  /** The name of the VirtualNode, and of its Node. */
  nodename: "--nodename",
  nodeIp: "--node-ip",
  /** The namespace of the VirtualNode and of its Secret. */
  tenantNamespace: "--tenant-namespace",
  liqoNamespace: "--liqo-namespace",
  foreignKubeconfigSecretName: "--foreign-kubeconfig-secret-name",
  createNode: "--create-node",
  nodeCheckNetwork: "--node-check-network",
  serviceAccount: "--service-account",
} as const;

/** The booleans, with their defaults. They stand bare or as `--name=value`, never as two words. */
export const switches: ReadonlyMap<string, boolean> = new Map([
  [flags.createNode, true],
  [flags.nodeCheckNetwork, true],
]);

/** A boolean in any of the spellings that Liqo's flags take. */
export function parseSwitch(text: string): boolean | undefined {
  if (/^(1|t|T|true|True|TRUE)$/.test(text)) return true;
  return /^(0|f|F|false|False|FALSE)$/.test(text) ? false : undefined;
}

/** Gives each bare boolean its value, after which every flag has one. */
export function spelledOut(args: readonly string[]): string[] {
  return args.map((arg) => (switches.has(arg) ? `${arg}=true` : arg));
}
