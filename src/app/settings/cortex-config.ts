import type { JsonObject } from "../../core/json.ts";

const tellingKeys = [
  "enabledControllers",
  "enabledTasks",
  "keystoneSecretRef",
  "leaderElectionID",
  "novaLimitHostsToRequest",
  "schedulingDomain",
];

/** The keys that Berth has no use for, if this is a conf.json of Cortex's. Else they are mistakes. */
export function unusedCortexKeys(file: JsonObject, known: readonly string[]): string[] {
  const keys = Object.keys(file);
  const isCortex = keys.some((key) => tellingKeys.includes(key));
  return isCortex ? keys.filter((key) => !known.includes(key)) : [];
}
