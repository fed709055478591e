import { once } from "node:events";
import { createServer } from "node:http";
import type { SimulatedHost } from "./simulated-host.ts";

/** Answers every range query with how busy each host's CPUs are, as Prometheus would. */
export async function startSimulatedPrometheus(fleet: readonly SimulatedHost[]) {
  const server = createServer((request, response) => {
    const end = Number(new URLSearchParams(request.url?.split("?")[1]).get("end"));
    const result = fleet.map(({ name, cpuBusyPct }) => ({
      metric: { host: name },
      values: [[end, cpuBusyPct.toFixed(1)]],
    }));
    response.setHeader("content-type", "application/json");
    response.end(JSON.stringify({ status: "success", data: { resultType: "matrix", result } }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const address = server.address();
  const port = typeof address === "object" ? address?.port : undefined;
  return { url: `http://127.0.0.1:${port}`, close: () => server.close() };
}
