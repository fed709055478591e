import { KnowledgeBase } from "../../knowledge/knowledge-base.ts";
import { MultiMap } from "../../multimap.ts";
import type { CommittedResource, ProjectQuota } from "../../resources/quota.ts";
import type { VmKnowledge } from "./vm.ts";

/** What the VM steps read beside the fleet, indexed once per change. */
export class VmKnowledgeBase implements VmKnowledge {
  readonly extracted: KnowledgeBase;
  readonly #commitments = new Map<string, CommittedResource>();
  readonly #commitmentsByProject = new MultiMap<CommittedResource>();
  readonly #quotas = new Map<string, ProjectQuota>();

  constructor(extracted = new KnowledgeBase()) {
    this.extracted = extracted;
  }

  commitmentsOf(project: string): Iterable<CommittedResource> {
    return this.#commitmentsByProject.get(project);
  }

  quotaOf(project: string, zone: string): ProjectQuota | undefined {
    return this.#quotas.get(`quota-${project}-${zone}`);
  }

  setCommitment(name: string, commitment: CommittedResource | undefined): void {
    const before = this.#commitments.get(name);
    if (before) this.#commitmentsByProject.delete(termsOf(before).projectID, before);
    this.#commitments.delete(name);
    if (!commitment) return;
    this.#commitments.set(name, commitment);
    this.#commitmentsByProject.add(termsOf(commitment).projectID, commitment);
  }

  setQuota(name: string, quota: ProjectQuota | undefined): void {
    if (quota) this.#quotas.set(name, quota);
    else this.#quotas.delete(name);
  }
}

/** A change to a commitment counts only once it is accepted. */
export function termsOf({ spec, status }: CommittedResource): CommittedResource["spec"] {
  return status?.acceptedSpec ?? spec;
}
