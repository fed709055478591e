import { type FileHandle, open } from "node:fs/promises";
import type { Database } from "./database.ts";

/**
 * Makes commits survive a power cut. SQLite's own sync would stall every placement while the
 * disk works; this one runs off the main thread, once for all the commits that wait.
 */
export class DiskSync {
  readonly #logPath: string;
  #log: FileHandle | undefined;
  #running: Promise<unknown> = Promise.resolve();
  #next: Promise<void> | undefined;

  constructor({ path }: Database) {
    this.#logPath = `${path}-wal`;
  }

  /** Resolves once every commit so far is on the disk. */
  flush(): Promise<void> {
    if (this.#next) return this.#next;
    const next = this.#running.then(async () => {
      this.#next = undefined;
      this.#log ??= await open(this.#logPath, "r+");
      await this.#log.datasync();
    });
    this.#next = next;
    this.#running = next.catch(() => {});
    return next;
  }

  async close(): Promise<void> {
    await this.#running;
    await this.#log?.close();
  }
}
