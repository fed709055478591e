import type { Server } from "node:http";
import { z } from "zod";
import type { Log } from "../log.ts";

/** Of the files that the process may open, connections leave this share to everything else. */
const reservedShare = 0.1;
const fewestReserved = 128;
const sweepMs = 1000;

/** Absent on Windows, and a word where there is no limit. */
const fileLimit = z.object({ userLimits: z.object({ open_files: z.object({ soft: z.int() }) }) });

/**
 * Keeps callers from taking the file descriptors that databases and outside calls need. A
 * connection beyond the limit is closed, and so are the idle ones, so that the next finds room.
 */
export function limitConnections(server: Server, log: Log): void {
  const files = fileLimit.safeParse(process.report.getReport()).data?.userLimits.open_files.soft;
  if (files === undefined) return;
  const limit = Math.max(Math.floor(files - Math.max(files * reservedShare, fewestReserved)), 1);
  server.maxConnections = limit;
  let sweptAt = Number.NEGATIVE_INFINITY;
  server.on("drop", () => {
    if (performance.now() - sweptAt < sweepMs) return;
    sweptAt = performance.now();
    log.warn({ limit }, "too many connections; raise the limit on open files if they are wanted");
    server.closeIdleConnections();
  });
}
