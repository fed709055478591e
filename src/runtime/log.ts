import { type Logger, pino } from "pino";

export type Log = Pick<Logger, "debug" | "info" | "warn" | "error">;

export const logLevels = ["debug", "info", "warn", "error", "silent"] as const;

/** JSON lines on standard error. A reader that stalls loses lines, and delays no placement. */
export function createLog(level: (typeof logLevels)[number]): Log {
  return pino(
    {
      level,
      base: undefined,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (label) => ({ level: label }) },
    },
    standardError(),
  );
}

/** Lines wait in memory while the disk is full, and never take the server down. */
function standardError() {
  // A write for each line would cost a tenth of a decision.
  const destination = pino.destination({
    dest: 2,
    sync: false,
    minLength: 8192,
    periodicFlush: 100,
    maxLength: 16 * 2 ** 20,
  });
  const flushAtExit = destination.flushSync.bind(destination);
  destination.flushSync = () => {
    try {
      flushAtExit();
    } catch {
      // There is nowhere left to say so.
    }
  };
  return destination.on("error", () => {});
}
