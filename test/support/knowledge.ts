import { eventually } from "./berth.ts";

const apiVersion = "cortex.cloud/v1alpha1";

export const aPrometheusSecret = (url: string, { name = "prometheus", ...keys } = {}) => ({
  apiVersion: "v1",
  kind: "Secret",
  metadata: { name, namespace: "default" },
  stringData: { url, ...keys },
});

/** By default, its query is its name. */
export function aMetric(name: string, { maxAge = undefined, ...prometheus } = {}) {
  const secretRef = { name: "prometheus", namespace: "default" };
  const window = { timeRange: "20m", interval: "5m", resolution: "60s" };
  return {
    ...{ apiVersion, kind: "Datasource", metadata: { name } },
    spec: {
      schedulingDomain: "nova",
      type: "prometheus",
      prometheus: { query: name, secretRef, ...window, ...prometheus },
      berth: maxAge && { maxAge },
    },
  };
}

export function aKnowledge(
  name: string,
  extractor: string,
  { datasources = [] as string[], config = undefined, ...spec } = {},
) {
  return {
    ...{ apiVersion, kind: "Knowledge", metadata: { name } },
    spec: {
      schedulingDomain: "nova",
      extractor: { name: extractor, config },
      dependencies: { datasources: datasources.map((name) => ({ name })) },
      ...spec,
    },
  };
}

/** The Knowledge of one Datasource's series, by one label. */
export const byLabel = (name: string, datasource: string, label = "host") =>
  aKnowledge(name, "metric_by_label", { datasources: [datasource], config: { label } });

/** Waits until one of an object's conditions gives this reason for its present spec. */
export function whenReason(berth, path: string, reason: string, timeoutMs = 30_000) {
  return eventually(async () => {
    const { metadata, status } = await berth.get(`/apis/${apiVersion}/${path}`);
    const found = status?.conditions?.find((it) => it.reason === reason);
    if (found?.observedGeneration === metadata.generation) return { ...status, ...found };
    throw new Error(`${path} is not ${reason}: ${JSON.stringify(status?.conditions)}`);
  }, timeoutMs);
}

export const featuresOf = async (berth, name: string) =>
  (await berth.get(`/v1/knowledges/${name}/features?limit=1000`)).items;
