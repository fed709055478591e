import type { Nova } from "../../adapters/openstack/nova.ts";

/** The reason is the record of who disabled a service, so it survives whatever Berth does not. */
const mark = "Berth: ";

/** Leaves a service that is disabled already to whoever did that. */
export async function disableService(nova: Nova, host: string, why: string, signal: AbortSignal) {
  const service = await nova.serviceOn(host, signal);
  if (service?.status === "enabled") await nova.setService(service.id, mark + why, signal);
}

/** The id of the host's service, if it is Berth that has disabled it. */
export async function disabledByBerth(nova: Nova, host: string, signal: AbortSignal) {
  const service = await nova.serviceOn(host, signal);
  const isOurs = service?.status === "disabled" && service.disabled_reason?.startsWith(mark);
  return isOurs ? service.id : undefined;
}
