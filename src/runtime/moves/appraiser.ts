import { OpenStack } from "../../adapters/openstack/client.ts";
import type { Cloud } from "../../adapters/openstack/cloud.ts";
import { Nova } from "../../adapters/openstack/nova.ts";
import { Placement } from "../../adapters/openstack/placement.ts";
import type { Hypervisor } from "../../core/resources/hypervisor.ts";
import { HypervisorsByHost } from "../hypervisors-by-host.ts";
import { type CloudParts, CloudWitness } from "./cloud-witness.ts";
import { computeNodes } from "./compute-nodes.ts";
import { type Sources, Survey, type SurveyOptions } from "./survey.ts";

type Parts = Sources & Readonly<{ cloud: Cloud | undefined }>;

/**
 * Says whether VMs and reserved slots can leave their host, and under which rules.
 *
 *     const { items, blockers } = await appraiser.survey({ signal }).host("node-1");
 *     const plan = await planDrain(scheduler.fork(), items, options);
 */
export class Appraiser {
  readonly #parts: Parts;
  readonly #cloud: CloudParts | undefined;
  readonly #names = new HypervisorsByHost();

  constructor(parts: Parts) {
    this.#parts = parts;
    if (!parts.cloud) return;
    // A client of its own, so that planning never takes turns from the inventory.
    const client = new OpenStack(parts.cloud, { concurrency: 4 });
    const [nova, { ledger }] = [new Nova(client), parts.scheduler];
    const nodes = computeNodes(nova, ledger);
    this.#cloud = { nova, placement: new Placement(client), ledger, nodes };
  }

  notice(object: string, hypervisor: Hypervisor | undefined): void {
    this.#names.notice(object, hypervisor);
  }

  /** One for each plan: it reads what many VMs share only once, and so it ages. */
  survey(options: SurveyOptions): Survey {
    const objectOf = (host: string) => this.#names.objectOf(host);
    const cloud = options.sparesCloud ? undefined : this.#cloud;
    const witness = cloud && new CloudWitness(cloud, options.signal);
    return new Survey({ ...this.#parts, witness, objectOf }, options);
  }
}
