import { ApiError } from "../adapters/store/api-error.ts";
import type { Route } from "../runtime/http/route.ts";
import type { Metrics } from "../runtime/metrics.ts";

const ok = { text: "ok\n", contentType: "text/plain" };

export function healthRoutes(problem: () => string | undefined, metrics: Metrics): Route[] {
  return [
    {
      method: "GET",
      path: "/healthz",
      summary: "200 while the process runs",
      isLocal: true,
      allows: "anyone",
      handle: () => ok,
    },
    {
      method: "GET",
      path: "/readyz",
      summary: "200 while it can place, else 503",
      isLocal: true,
      allows: "anyone",
      handle() {
        const why = problem();
        if (why) throw new ApiError("ServiceUnavailable", why);
        return ok;
      },
    },
    {
      method: "GET",
      path: "/metrics",
      summary: "Prometheus metrics",
      isLocal: true,
      allows: ["reader"],
      handle: () => metrics.scrape(),
    },
  ];
}
