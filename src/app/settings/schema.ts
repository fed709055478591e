import { z } from "zod";
import { clusterSettings, virtualNodeSettings } from "./kubernetes.ts";
import { cloudSettings, moveSettings } from "./openstack.ts";
import { placementSettings } from "./placement.ts";
import { accessSettings, serverSettings } from "./server.ts";

/** By their heading in the help. */
export const settingGroups = {
  Server: serverSettings,
  Access: accessSettings,
  Placement: placementSettings,
  OpenStack: cloudSettings,
  Moves: moveSettings,
  Kubernetes: clusterSettings,
  "Virtual nodes": virtualNodeSettings,
};

/** Every setting of `serve`, by its key in a configuration file. */
export const settingsSchema = z.strictObject({
  ...serverSettings,
  ...accessSettings,
  ...placementSettings,
  ...cloudSettings,
  ...moveSettings,
  ...clusterSettings,
  ...virtualNodeSettings,
});
export type Settings = Readonly<z.output<typeof settingsSchema>>;

/** In shadow mode another scheduler has the say, and Berth only records its own choices. */
export function isShadowing({ shadow, compareUrl }: Settings): boolean {
  return shadow || compareUrl !== undefined;
}

/** What is wrong with settings that are each right by themselves. */
export function clashIn(settings: Settings): string | undefined {
  const { kubeconfig, serviceAccount, observe, webhookListen, webhookCertDir } = settings;
  const hasCluster = Boolean(kubeconfig ?? serviceAccount);
  if (!settings.tlsCert !== !settings.tlsKey) return "--tls-cert and --tls-key go together";
  if (observe && !hasCluster) return "--observe needs --kubeconfig or --service-account";
  if (settings.cloudStaleSeconds < settings.cloudPollSeconds * 2) {
    return "--cloud-stale-seconds must be at least twice --cloud-poll-seconds";
  }
  if (settings.poolStaleSeconds < settings.poolPollSeconds * 2) {
    return "--pool-stale-seconds must be at least twice --pool-poll-seconds";
  }
  if (settings.limes && !settings.cloud) return "--limes needs --cloud";
  const onlyLooks = observe || isShadowing(settings);
  if (settings.limes && (onlyLooks || settings.disable.includes("reservations"))) {
    return "--limes needs the reservations controller, which is off with --observe and in shadow mode";
  }
  if (webhookCertDir && !webhookListen) return "--webhook-cert-dir needs --webhook-listen";
  if (!webhookListen || webhookCertDir || (hasCluster && !observe)) return undefined;
  return "--webhook-listen needs --webhook-cert-dir, or a cluster that Berth may write to";
}
