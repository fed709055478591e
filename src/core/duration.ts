const unitMs = new Map(
  Object.entries({ ns: 1e-6, us: 1e-3, µs: 1e-3, ms: 1, s: 1000, m: 60_000, h: 3_600_000 }),
);

/** The milliseconds of a duration as Go writes it: `600s`, `1h30m`. */
export function parseDuration(text: string): number | undefined {
  const parts = [...text.matchAll(/(\d+(?:\.\d*)?|\.\d+)(ns|us|µs|ms|s|m|h)/gy)];
  if (text === "" || parts.map(([part]) => part).join("") !== text) return undefined;
  return parts.reduce(
    (ms, [, count, unit = ""]) => ms + Number(count) * (unitMs.get(unit) ?? 0),
    0,
  );
}

/** Like `parseDuration`, and with days in front, which people type and Go lacks: `2d`, `1d12h`. */
export function parseTypedDuration(text: string): number | undefined {
  return parseDuration(text.replace(/^(\d+)d/, (_, days) => `${Number(days) * 24}h`));
}

/** In its two largest units, as `parseDuration` reads it: `45s`, `1m30s`, `36h`. */
export function formatDuration(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const counts = [Math.floor(seconds / 3600), Math.floor(seconds / 60) % 60, seconds % 60];
  const parts = counts.map((count, at) => (count > 0 ? `${count}${"hms"[at]}` : ""));
  return parts.slice(0, seconds < 3600 ? 3 : 2).join("") || "0s";
}
