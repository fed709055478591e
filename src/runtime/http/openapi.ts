import swagger from "@fastify/swagger";
import type { FastifyInstance, FastifySchema } from "fastify";
import { z } from "zod";
import { version } from "../version.ts";
import type { Route } from "./route.ts";

const toSchema = (schema: z.ZodType | undefined) =>
  schema && z.toJSONSchema(schema, { target: "openapi-3.0", io: "input", unrepresentable: "any" });

function describe({ summary, describes = {}, allows }: Route): FastifySchema {
  const { query, body, response } = describes;
  return {
    summary,
    description:
      allows === "anyone" ? "Needs no token." : `Roles: ${["operator", ...allows].join(", ")}.`,
    security: allows === "anyone" ? [] : [{ token: [] }],
    querystring: toSchema(query),
    body: toSchema(body),
    response: response && { 200: toSchema(response) },
  };
}

/** Lets `app.swagger()` describe the routes. The schemas are converted on its first call. */
export async function describeRoutes(app: FastifyInstance): Promise<void> {
  await app.register(swagger, {
    openapi: {
      info: { title: "Berth", version },
      components: { securitySchemes: { token: { type: "http", scheme: "bearer" } } },
    },
    transform: ({ url, route }) => {
      const described = route.config?.route;
      return {
        url,
        schema: described && !described.isUnlisted ? describe(described) : { hide: true },
      };
    },
  });
}
