import { useQuery } from "@tanstack/react-query";
import { cache, callerKey } from "./cache.ts";
import { call, type withQuery } from "./client.ts";
import type { Caller, ServerStatus } from "./types.ts";

type Params = Parameters<typeof withQuery>[1];

/** Follows a route whose whole answer is small. */
export function usePolled<T>(path: string, query: Params, everyMs: number) {
  return useQuery({
    queryKey: [path, query],
    queryFn: ({ signal }) => call<T>(path, { query, signal }),
    refetchInterval: everyMs,
    staleTime: everyMs / 2,
  });
}

export const useStatus = () => usePolled<ServerStatus>("/v1/status", {}, 15_000);

/** It is also the heartbeat that tells when the connection is lost, and when it is back. */
export function useCaller() {
  return useQuery({
    queryKey: callerKey,
    queryFn: ({ signal }) => call<Caller>("/v1/whoami", { signal, timeoutMs: 10_000 }),
    refetchInterval: ({ state }) => (state.error ? 2000 : 15_000),
  });
}

export const isOperator = () => cache.getQueryData<Caller>(callerKey)?.role === "operator";
