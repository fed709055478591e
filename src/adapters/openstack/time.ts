import { z } from "zod";

/** Milliseconds since 1970, or NaN. Some of OpenStack's times have no zone, and all of those are UTC. */
export function parseTime(text: string): number {
  return Date.parse(/(Z|[+-]\d\d:?\d\d)$/.test(text) ? text : `${text}Z`);
}

export const timestamp = z.string().transform(parseTime).pipe(z.number());
