import type { Problem } from "../../core/problems.ts";
import type { Ref } from "./store.ts";

const statusCodes = {
  BadRequest: 400,
  Unauthorized: 401,
  Forbidden: 403,
  NotFound: 404,
  MethodNotAllowed: 405,
  AlreadyExists: 409,
  Conflict: 409,
  Expired: 410,
  RequestEntityTooLarge: 413,
  UnsupportedMediaType: 415,
  Invalid: 422,
  TooManyRequests: 429,
  InternalError: 500,
  ServiceUnavailable: 503,
} as const;

export type ApiReason = keyof typeof statusCodes;

/** A refusal in the terms of the Kubernetes API, which Berth's own API shares. */
export class ApiError extends Error {
  readonly reason: ApiReason;
  readonly status: number;
  readonly problems: readonly Problem[];

  constructor(reason: ApiReason, message: string, problems: readonly Problem[] = []) {
    super(message);
    this.reason = reason;
    this.status = statusCodes[reason];
    this.problems = problems;
  }

  /** Names the reason that a server gave, or the nearest one for its status code. */
  static reasonFor(status: number, given?: string): ApiReason {
    const known = Object.keys(statusCodes).filter(isReason);
    return (
      known.find((reason) => reason === given) ??
      known.findLast((reason) => statusCodes[reason] === status) ??
      (status >= 500 ? "InternalError" : "BadRequest")
    );
  }
}

const isReason = (text: string): text is ApiReason => Object.hasOwn(statusCodes, text);

export function hasReason(error: unknown, ...reasons: ApiReason[]): error is ApiError {
  return error instanceof ApiError && reasons.includes(error.reason);
}

export function notFound({ kind, name }: Ref): ApiError {
  return new ApiError("NotFound", `${kind.kind} "${name}" not found`);
}

/** Runs a read and a guarded write again, for as long as another writer gets in between. */
export async function retryingConflicts<T>(attempt: () => Promise<T>): Promise<T> {
  for (let tries = 1; ; tries++) {
    try {
      return await attempt();
    } catch (error) {
      if (tries >= 100 || !hasReason(error, "Conflict", "AlreadyExists")) throw error;
    }
  }
}
