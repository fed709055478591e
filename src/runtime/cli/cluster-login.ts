import {
  kubeconfigLogin,
  type Login,
  serviceAccountLogin,
} from "../../adapters/kubernetes/login.ts";
import { UsageError } from "./command.ts";

export type ClusterOptions = Readonly<
  Partial<Record<"kubeconfig" | "context" | "serviceAccount", string | undefined>>
>;

/** Nothing unless a cluster is named: no command ever reaches for one by itself. */
export function clusterLogin(options: ClusterOptions): Login | undefined {
  const { kubeconfig, context, serviceAccount } = options;
  if (kubeconfig && serviceAccount) {
    throw new UsageError("give --kubeconfig or --service-account, not both");
  }
  if (context && !kubeconfig) throw new UsageError("--context needs --kubeconfig");
  if (kubeconfig) return kubeconfigLogin(kubeconfig, context);
  return serviceAccount ? serviceAccountLogin(serviceAccount, process.env) : undefined;
}
