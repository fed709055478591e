import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { z } from "zod";

/** Written last, so a folder without it is no backup. */
export const manifestName = "backup.json";

export const databaseNames = ["journal.db", "store.db"] as const;
export type DatabaseName = (typeof databaseNames)[number];

export const backupManifest = z.object({
  takenAt: z.iso.datetime(),
  /** Of the Berth that took it. */
  version: z.string(),
  databases: z
    .array(
      z.object({
        name: z.enum(databaseNames),
        format: z.int(),
        bytes: z.int(),
        sha256: z.string(),
      }),
    )
    .min(1),
});
export type BackupManifest = z.output<typeof backupManifest>;

export async function fingerprintOf(path: string): Promise<{ bytes: number; sha256: string }> {
  const hash = createHash("sha256");
  const file = createReadStream(path, { highWaterMark: 2 ** 20 });
  for await (const chunk of file) hash.update(chunk);
  return { bytes: file.bytesRead, sha256: hash.digest("hex") };
}
