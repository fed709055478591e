import { z } from "zod";
import type { OpenStack } from "./client.ts";
import { commitmentFields } from "./rows.ts";
import type { Service } from "./service.ts";

/** Limes always sends the list, so an answer without one says nothing of what has ended. */
const answer = z.object({
  commitments: z.array(commitmentFields.extend({ amount: z.int().min(0) })),
});

export type LimesCommitment = z.output<typeof commitmentFields>;

export type Project = Readonly<{ id: string; domain: string }>;

export function commitmentsPath({ id, domain }: Project): string {
  return `/v1/domains/${encodeURIComponent(domain)}/projects/${encodeURIComponent(id)}/commitments`;
}

export class Limes {
  readonly #api: Service;

  constructor(cloud: OpenStack) {
    this.#api = cloud.service("resources");
  }

  /** Those for compute that have not ended. A project that Limes has yet to discover is a 404. */
  async commitments(project: Project, timeoutMs: number, signal: AbortSignal) {
    const path = commitmentsPath(project);
    const call = { path, query: { service: "compute" }, timeoutMs, signal };
    return (await this.#api.get(answer, call)).commitments;
  }
}
