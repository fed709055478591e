import type { Readable } from "node:stream";
import type { z } from "zod";
import { ApiError } from "../../adapters/store/api-error.ts";

export const roles = ["reader", "operator", "scheduler", "agent"] as const;
export type Role = (typeof roles)[number];

/** An agent's token names the one host that it speaks for. */
export type Caller = Readonly<{ role: Role; host?: string | undefined }>;

export type HttpCall = Readonly<{
  params: Readonly<Record<string, string | undefined>>;
  query: unknown;
  body: unknown;
  contentType: string | undefined;
  caller: Caller;
  /** For long work: calls back when the answer has left, or the client has. */
  onClose(listener: () => void): void;
}>;

type Headers = Readonly<Record<string, string>>;

export type Reply =
  | Readonly<{ json: unknown; status?: number; headers?: Headers }>
  | Readonly<{ text: string | Buffer | Readable; contentType: string; headers?: Headers }>
  /** One JSON value a line. The signal aborts when the client leaves or the server stops. */
  | Readonly<{
      stream(send: (value: unknown) => void, signal: AbortSignal): Promise<void>;
      timeoutMs?: number | undefined;
    }>;

export type Route = Readonly<{
  method: "GET" | "POST" | "PUT" | "PATCH" | "DELETE";
  path: string;
  summary: string;
  /** Who may call it, besides an operator. */
  allows: readonly Role[] | "anyone";
  /** It is about this very process, so a replica never passes it on to the leader. */
  isLocal?: boolean;
  /** It is no part of the API, so the OpenAPI description leaves it out. */
  isUnlisted?: boolean;
  /** For the OpenAPI description. Each handler parses its own input. */
  describes?: Readonly<{ query?: z.ZodType; body?: z.ZodType; response?: z.ZodType }>;
  /** The body has a scheduler call's `hosts` and `weights`, which `readOffer` checks. */
  takesOffer?: boolean;
  handle(call: HttpCall): Reply | Promise<Reply>;
}>;

/** A reader may ask what would happen, and no more. */
export function assertMayClaim({ role }: Caller): void {
  if (role === "reader") throw new ApiError("Forbidden", "a reader may only make dry runs");
}
