import { QueryCache, QueryClient } from "@tanstack/react-query";
import { hasStatus, Unreachable } from "./client.ts";

export const callerKey = ["caller"];

/** Pages poll through this cache, which asks nothing while the tab is hidden. */
export const cache: QueryClient = new QueryClient({
  defaultOptions: {
    // The next poll is the retry. A browser that is offline may still reach localhost.
    queries: { retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
  queryCache: new QueryCache({
    onError(error, { queryKey }) {
      const concernsAll = hasStatus(error, 401) || error instanceof Unreachable;
      if (!concernsAll || queryKey[0] === callerKey[0]) return;
      void cache.refetchQueries({ queryKey: callerKey }, { cancelRefetch: false });
    },
  }),
});

/** For an answer that is work for the server: it is asked once for each visit to its page. */
export const once = { staleTime: Number.POSITIVE_INFINITY, gcTime: 0 } as const;
