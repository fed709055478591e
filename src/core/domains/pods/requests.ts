import { type Amounts, isPool, largest, nothing, plus } from "../../ledger/amounts.ts";
import { scaledQuantity } from "../../quantity.ts";
import type { ResourceList } from "../../resources/fields.ts";
import type { Container, Pod } from "../../resources/pod.ts";
import { shared } from "../../shared.ts";

/** The ledger counts whole units, so a pod's `cpu` goes by this name there. */
export const millicpu = "millicpu";

/**
 * The ledger's name for a resource. Its own page pools are part of `memory`, and Kubernetes' are
 * not, so they are named apart.
 */
export function ledgerName(resource: string): string {
  if (resource === "cpu") return millicpu;
  return isPool(resource) ? `${resource.split("-")[1]}-page-memory` : resource;
}

const convert = shared((list: ResourceList): Amounts => {
  const amounts = Object.entries(list).map(([resource, quantity]) => [
    ledgerName(resource),
    scaledQuantity(quantity, resource === "cpu" ? 1000 : 1) ?? 0,
  ]);
  return Object.fromEntries(amounts);
});

export const amountsOf = (list: ResourceList | undefined) => (list ? convert(list) : nothing);

export const isSidecar = ({ restartPolicy }: Container) => restartPolicy === "Always";

const onePod: Amounts = { pods: 1 };

/** The most that a pod asks for at any moment of its life, with its place in the pod count. */
export function requestsOf(pod: Pod): Amounts {
  const { containers, initContainers = [], resources, overhead } = pod.spec;
  let sidecars = nothing;
  let startUp = nothing;
  for (const container of initContainers) {
    // Each init container runs beside the sidecars that came before it.
    if (isSidecar(container)) sidecars = plus(sidecars, whileResizing(pod, container));
    else startUp = largest(startUp, plus(sidecars, amountsOf(container.resources?.requests)));
  }
  const running = containers.reduce((sum, it) => plus(sum, whileResizing(pod, it)), sidecars);
  const whole = { ...largest(running, startUp), ...amountsOf(resources?.requests) };
  return plus(plus(whole, amountsOf(overhead)), onePod);
}

/** A container that is being resized takes the larger of its sizes, unless the node has refused. */
function whileResizing({ status }: Pod, { name, resources }: Container): Amounts {
  const wanted = amountsOf(resources?.requests);
  const reported =
    status?.containerStatuses?.find((it) => it.name === name) ??
    status?.initContainerStatuses?.find((it) => it.name === name);
  if (!reported?.resources) return wanted;
  const held = largest(
    amountsOf(reported.resources.requests),
    amountsOf(reported.allocatedResources),
  );
  const isRefused = status?.conditions?.some(
    ({ type, reason }) => type === "PodResizePending" && reason === "Infeasible",
  );
  return isRefused ? held : largest(wanted, held);
}
