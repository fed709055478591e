import { z } from "zod";
import type { OpenStack } from "./client.ts";
import type { Service } from "./service.ts";

const provider = z.object({
  uuid: z.string(),
  name: z.string(),
  generation: z.int(),
  parent_provider_uuid: z.string().nullable(),
  root_provider_uuid: z.string(),
});
export type Provider = z.output<typeof provider>;

/** Capacity is (`total` - `reserved`) x `allocation_ratio`. */
const inventory = z.object({
  total: z.number(),
  reserved: z.number(),
  allocation_ratio: z.number(),
  max_unit: z.number(),
});
export type Inventory = z.output<typeof inventory>;

const byClass = z.record(z.string(), z.number());
const generation = { resource_provider_generation: z.int() };
const inventories = z.object({ ...generation, inventories: z.record(z.string(), inventory) });
const usages = z.object({ ...generation, usages: byClass });
const traits = z.object({ ...generation, traits: z.array(z.string()) });
const aggregates = z.object({ ...generation, aggregates: z.array(z.string()) });
/** By consumer: a server, or a migration that holds a server's source. */
const allocations = z.object({
  ...generation,
  allocations: z.record(z.string(), z.object({ resources: byClass })),
});

const candidates = z.object({
  allocation_requests: z.array(z.object({ allocations: z.record(z.string(), z.unknown()) })),
  provider_summaries: z.record(
    z.string(),
    z.object({
      resources: z.record(z.string(), z.object({ capacity: z.number(), used: z.number() })),
      root_provider_uuid: z.string().optional(),
    }),
  ),
});

type ByClass = z.output<typeof byClass>;

/** Placement's resource providers. A part of a provider that is gone is undefined. */
export class Placement {
  /** For calls that have no method here. */
  readonly api: Service;

  constructor(cloud: OpenStack) {
    const microversion = { service: "placement", wanted: "1.39", least: "1.28" };
    this.api = cloud.service("placement", { microversion });
  }

  providers(signal?: AbortSignal): Promise<Provider[]> {
    const path = "/resource_providers";
    return this.api.list({ path, key: "resource_providers", item: provider, signal });
  }

  inventories(uuid: string, signal?: AbortSignal) {
    return this.#part(inventories, uuid, "inventories", signal);
  }

  usages(uuid: string, signal?: AbortSignal) {
    return this.#part(usages, uuid, "usages", signal);
  }

  traits(uuid: string, signal?: AbortSignal) {
    return this.#part(traits, uuid, "traits", signal);
  }

  aggregates(uuid: string, signal?: AbortSignal) {
    return this.#part(aggregates, uuid, "aggregates", signal);
  }

  allocations(uuid: string, signal?: AbortSignal) {
    return this.#part(allocations, uuid, "allocations", signal);
  }

  /**
   * The provider trees that could take such an allocation now, by the UUID of their root, each
   * with all that is free in it. A trait with a leading `!` is forbidden.
   */
  async candidates(
    resources: ByClass,
    traits: readonly string[],
    signal?: AbortSignal,
  ): Promise<Map<string, ByClass>> {
    const query = {
      resources: Object.entries(resources)
        .map(([name, amount]) => `${name}:${amount}`)
        .join(","),
      required: traits.join(",") || undefined,
    };
    const answer = await this.api.get(candidates, {
      path: "/allocation_candidates",
      query,
      signal,
    });
    const summaries = answer.provider_summaries;
    const rootOf = (uuid: string) => summaries[uuid]?.root_provider_uuid ?? uuid;
    const offered = answer.allocation_requests.flatMap((it) => Object.keys(it.allocations));
    const trees = new Map<string, ByClass>(offered.map((uuid) => [rootOf(uuid), {}]));
    for (const [uuid, summary] of Object.entries(summaries)) {
      const free = trees.get(rootOf(uuid)) ?? {};
      for (const [name, { capacity, used }] of Object.entries(summary.resources)) {
        free[name] = (free[name] ?? 0) + capacity - used;
      }
    }
    return trees;
  }

  #part<T>(schema: z.ZodType<T>, uuid: string, part: string, signal: AbortSignal | undefined) {
    const path = `/resource_providers/${encodeURIComponent(uuid)}/${part}`;
    return this.api.find(schema, { path, signal });
  }
}
