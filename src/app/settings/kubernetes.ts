import { z } from "zod";
import { dnsLabel } from "../../core/resources/virtual-node.ts";
import { setting } from "./flags.ts";
import { address, numeric, text, toggle, webUrl } from "./values.ts";

export const clusterSettings = {
  kubeconfig: setting("--kubeconfig <file>", "keep resources in this cluster", text.optional()),
  context: setting(
    "--context <name>",
    "of the kubeconfig, if not its current one",
    text.optional(),
  ),
  serviceAccount: setting(
    "--service-account <dir>",
    "keep resources in the pod's own cluster, with the account that is mounted here",
    text.optional(),
  ),
  namespace: setting(
    "--namespace <name>",
    "of Berth's own Leases and Secret, if not that of the login",
    text.optional(),
  ),
  observe: setting("--observe", "write nothing to the cluster", toggle()),
  advertise: setting(
    "--advertise <url>",
    "where other replicas reach this one",
    webUrl().optional(),
  ),
  leaseName: setting("--lease-name <name>", "that replicas elect through", text.prefault("berth")),
  leaseSeconds: setting(
    "--lease-seconds <n>",
    "how long a silent leader is waited for",
    numeric(z.int().min(2).max(600)).prefault(10),
  ),
  webhookListen: setting(
    "--webhook-listen <addr:port>",
    "serve admission here",
    address.optional(),
  ),
  webhookName: setting(
    "--webhook-name <name>",
    "of the webhook's configuration, and of the Secret with its certificates",
    text.prefault("berth-webhook"),
  ),
  webhookCertDir: setting(
    "--webhook-cert-dir <dir>",
    "serve its tls.crt and tls.key, in place of making certificates",
    text.optional(),
  ),
};

export const virtualNodeSettings = {
  clusterId: setting(
    "--cluster-id <name>",
    "what this cluster is called in those of its virtual nodes",
    dnsLabel.optional(),
  ),
  virtualKubeletImage: setting(
    "--virtual-kubelet-image <image>",
    "the image of Berth that virtual kubelets run",
    text.optional(),
  ),
  virtualKubeletPullSecrets: setting(
    "--virtual-kubelet-pull-secret <name>",
    "a Secret for pulling that image, in each VirtualNode's namespace",
    z.array(text).prefault([]),
  ),
  virtualKubeletRole: setting(
    "--virtual-kubelet-role <name>",
    "the ClusterRole that virtual kubelets are bound to",
    text.prefault("berth-virtual-kubelet"),
  ),
};
