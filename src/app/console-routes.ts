import { readdir, readFile } from "node:fs/promises";
import { extname } from "node:path";
import { ApiError } from "../adapters/store/api-error.ts";
import { quote } from "../core/problems.ts";
import type { Reply, Route } from "../runtime/http/route.ts";

const folder = new URL("../../dist/console/", import.meta.url);

const contentTypes = new Map([
  [".html", "text/html; charset=utf-8"],
  [".js", "text/javascript; charset=utf-8"],
  [".css", "text/css; charset=utf-8"],
  [".svg", "image/svg+xml"],
  [".woff2", "font/woff2"],
]);

const policy = [
  "default-src 'none'",
  ...["script", "style", "img", "font", "connect"].map((kind) => `${kind}-src 'self'`),
  ...["base-uri", "form-action", "frame-ancestors", "trusted-types"].map((it) => `${it} 'none'`),
  "require-trusted-types-for 'script'",
].join("; ");

async function fileAt(path: string, caching: string): Promise<Reply> {
  return {
    text: await readFile(new URL(path, folder)),
    contentType: contentTypes.get(extname(path)) ?? "application/octet-stream",
    headers: {
      "cache-control": caching,
      "content-security-policy": policy,
      "referrer-policy": "no-referrer",
      "x-content-type-options": "nosniff",
    },
  };
}

/** Only these files are ever served. An asset's name changes with its content. */
async function readFiles() {
  const names = await readdir(new URL("assets/", folder));
  const assets = new Map<string | undefined, Reply>();
  for (const name of names) {
    assets.set(name, await fileAt(`assets/${name}`, "max-age=31536000, immutable"));
  }
  return { page: await fileAt("index.html", "no-cache"), assets };
}

/** The console's own files. They hold no data, so they need no token, and it can ask for one. */
export function consoleRoutes(onVisit: () => void): Route[] {
  let files: ReturnType<typeof readFiles> | undefined;
  function loaded() {
    files ??= readFiles().catch((error: unknown) => {
      files = undefined;
      throw error;
    });
    return files;
  }
  const common = { method: "GET", allows: "anyone", isLocal: true, isUnlisted: true } as const;
  return [
    ...["/", "/console", "/console/*"].map(
      (path): Route => ({
        ...{ ...common, path, summary: "The console" },
        async handle() {
          onVisit();
          return (await loaded()).page;
        },
      }),
    ),
    {
      ...{ ...common, path: "/console/assets/:name", summary: "A file of the console" },
      async handle({ params: { name } }) {
        const asset = (await loaded()).assets.get(name);
        if (!asset) throw new ApiError("NotFound", `the console has no file ${quote(name)}`);
        return asset;
      },
    },
  ];
}
