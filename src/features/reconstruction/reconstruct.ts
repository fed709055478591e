import { OpenStack } from "../../adapters/openstack/client.ts";
import type { Cloud } from "../../adapters/openstack/cloud.ts";
import { Nova, type NovaServer } from "../../adapters/openstack/nova.ts";
import { rebuildCall } from "../../adapters/openstack/rebuilt-call.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import type { VmCall } from "../../core/domains/vms/nova-call.ts";
import type { Vm, VmTerms } from "../../core/domains/vms/vm.ts";
import type { Reconstructed, Reconstructor } from "../../core/engine/reconstruction.ts";
import { messageOf, quote } from "../../core/problems.ts";
import type { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { findServer } from "./lookup.ts";

type Parts = Readonly<{
  cloud: Cloud;
  scheduler: Scheduler<VmTerms>;
  readCall(body: unknown): VmCall;
}>;

/** Someone is waiting at a terminal. */
const patienceMs = 20_000;

const notice =
  "The journal has no decision for this server. " +
  "Its request was rebuilt from Nova and judged on today's fleet.";

/** Explains servers that Berth was never asked about, from what Nova knows of them. */
export function novaReconstructor({ cloud, scheduler, readCall }: Parts): Reconstructor {
  // A client of its own, so that questions never take turns from the inventory.
  const nova = new Nova(new OpenStack(cloud, { concurrency: 2, retries: 1 }));

  async function reconstruct(server: NovaServer, signal: AbortSignal): Promise<Reconstructed> {
    const { id, name, status, host, fault, flavor } = server;
    if (!flavor) {
      throw new ApiError("ServiceUnavailable", `Nova has no details of ${id}: its cell is down`);
    }
    const group = await nova.groupOf(server, signal).catch(unanswered(id));
    const { body, unknowns } = rebuildCall({ ...server, flavor }, group);
    const { pipeline, request } = readCall(body);
    const workload = withBenefitOfDoubt(request.workload);
    const trial = scheduler.rehearse({ pipeline, request: { ...request, workload } });
    const reconstruction = { notice, server: { id, name, status, host, fault }, unknowns };
    return { ...trial, reconstruction };
  }

  return async (text) => {
    const signal = AbortSignal.timeout(patienceMs);
    const server = await findServer(nova, text, signal).catch(unanswered(text));
    return server && { workloadId: server.id, reconstruct: () => reconstruct(server, signal) };
  };
}

/**
 * Only Nova may know a host's page pools and capabilities, so their absence must show as not
 * checked, and never pass for the cause. Unlike in a real call, nobody has judged the disks.
 */
function withBenefitOfDoubt(vm: Vm): Vm {
  const asksForCapability = Object.keys(vm.extraSpecs).some((it) => it.startsWith("capabilities:"));
  if (vm.cells.length === 0 && !asksForCapability) return vm;
  return { ...vm, vetted: true, resources: { ...vm.resources, ...vm.storage }, storage: undefined };
}

const unanswered = (text: string) => (error: unknown) => {
  if (error instanceof ApiError) throw error;
  const message = `the journal has nothing on ${quote(text)}, and Nova could not be asked`;
  throw new ApiError("ServiceUnavailable", `${message}: ${messageOf(error)}`);
};
