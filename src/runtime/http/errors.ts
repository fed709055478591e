import { z } from "zod";
import { Unreachable } from "../../adapters/kubernetes/client.ts";
import { ApiError } from "../../adapters/store/api-error.ts";
import { limits } from "../../core/limits.ts";
import { InvalidInput, messageOf } from "../../core/problems.ts";
import { formatBytes } from "../../core/quantity.ts";

const clientFault = z.object({ statusCode: z.int().min(400).max(499) });

/** Any failure as an answer. `InternalError` is one that nobody planned for. */
export function toApiError(error: unknown): ApiError {
  if (error instanceof ApiError) return error;
  if (error instanceof InvalidInput)
    return new ApiError("BadRequest", error.message, error.problems);
  if (error instanceof Unreachable) return new ApiError("ServiceUnavailable", error.message);
  const status = clientFault.safeParse(error).data?.statusCode;
  if (status === 413) {
    const limit = formatBytes(limits.requestBytes);
    return new ApiError("RequestEntityTooLarge", `the body is larger than the limit of ${limit}`);
  }
  return new ApiError(ApiError.reasonFor(status ?? 500), messageOf(error));
}

/** Every route fails with a Kubernetes `Status`, so that one client reads them all. */
export function statusOf({ status, reason, message, problems }: ApiError) {
  const causes = problems.map(({ path, message }) => ({ field: path, message }));
  return {
    apiVersion: "v1",
    kind: "Status",
    status: "Failure",
    code: status,
    reason,
    message,
    details: causes.length > 0 ? { causes } : undefined,
  };
}
