import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { call } from "./client.ts";
import type { DecisionList } from "./types.ts";

export type DecisionSearch = Readonly<
  Partial<Record<"text" | "outcome" | "pipeline" | "host" | "before", string>> & { limit: number }
>;

/**
 * The newest decisions that match. Each poll reads only what was journalled since the last, and at
 * most one page of that, so it costs the server the same however many decisions it makes.
 */
export function useDecisions(search: DecisionSearch, isLive = true) {
  return useQuery({
    queryKey: ["decisions", search],
    async queryFn({ client, queryKey, signal }): Promise<DecisionList> {
      const known = client.getQueryData<DecisionList>(queryKey);
      const query = { ...search, after: known?.newest };
      const { items, newest } = await call<DecisionList>("/v1/decisions", { query, signal });
      const fresh = new Set(items.map(({ id }) => id));
      const older = known?.items.filter(({ id }) => !fresh.has(id)) ?? [];
      return { newest, items: [...items, ...older].slice(0, search.limit) };
    },
    refetchInterval: isLive && 2000,
    refetchOnWindowFocus: isLive,
    placeholderData: keepPreviousData,
  });
}
