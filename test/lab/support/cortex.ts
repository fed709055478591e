import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { publicData } from "../../support/public-data.ts";

/** Cortex's own Pipelines in a folder of manifests, each with its text as it stands there. */
export function cortexPipelines(folder: string) {
  const path = publicData(folder);
  return readdirSync(path)
    .filter((file) => file.endsWith(".yaml"))
    .flatMap((file) => {
      const source = readFileSync(join(path, file), "utf8");
      return parseAllDocuments(source).map((it) => ({
        object: it.toJS(),
        text: source.slice(it.range[0], it.range[2]),
      }));
    })
    .filter(({ object }) => object?.kind === "Pipeline");
}
