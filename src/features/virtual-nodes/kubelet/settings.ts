/** Who a virtual kubelet is. Its marks on remote objects come from these. */
export type Identity = Readonly<{
  nodename: string;
  homeClusterId: string;
  foreignClusterId: string;
  nodeIp?: string | undefined;
}>;

export type ReflectionType = "DenyList" | "AllowList";

/** The command's flags, parsed. */
export type Settings = Identity &
  Readonly<{
    tenantNamespace: string;
    foreignKubeconfigSecretName: string;
    createNode: boolean;
    nodeCheckNetwork: boolean;
    configmapReflectionType: ReflectionType;
    secretReflectionType: ReflectionType;
    podReflectionWorkers: number;
    heartbeatSeconds: number;
    leaseSeconds: number;
  }>;
