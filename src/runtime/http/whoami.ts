import { z } from "zod";
import { type Route, roles } from "./route.ts";

export const whoamiRoute: Route = {
  method: "GET",
  path: "/v1/whoami",
  summary: "The caller's role",
  allows: ["reader", "scheduler", "agent"],
  isLocal: true,
  describes: {
    response: z.object({
      role: z.enum(roles),
      host: z.string().optional().describe("The one that an agent speaks for."),
    }),
  },
  handle: ({ caller: { role, host } }) => ({ json: { role, host } }),
};
