import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parseAllDocuments } from "yaml";
import { publicData } from "../../support/public-data.ts";

export function manifestsIn(folder: string) {
  const path = publicData(folder);
  return readdirSync(path)
    .filter((file) => file.endsWith(".yaml"))
    .map((file) => join(path, file));
}

/** Cortex's own objects in a folder of manifests, each with its text as it stands there. */
export function cortexObjects(folder: string) {
  return manifestsIn(folder)
    .flatMap((file) => {
      const source = readFileSync(file, "utf8");
      return parseAllDocuments(source).map((it) => ({
        object: it.toJS(),
        text: source.slice(it.range[0], it.range[2]),
      }));
    })
    .filter(({ object }) => object);
}

export const cortexPipelines = (folder: string) =>
  cortexObjects(folder).filter(({ object }) => object.kind === "Pipeline");
