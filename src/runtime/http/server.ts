import type { IncomingMessage, ServerResponse } from "node:http";
import { Server as TlsServer } from "node:tls";
import { type FastifyInstance, type FastifyReply, type FastifyRequest, fastify } from "fastify";
import { ApiError } from "../../adapters/store/api-error.ts";
import { limits } from "../../core/limits.ts";
import { messageOf, quote } from "../../core/problems.ts";
import type { Log } from "../log.ts";
import { type Metrics, secondsBuckets } from "../metrics.ts";
import { OfferScanner } from "../offers/offer-scanner.ts";
import { Backlog } from "./backlog.ts";
import { parseBody } from "./body.ts";
import { limitConnections } from "./connection-limit.ts";
import { statusOf, toApiError } from "./errors.ts";
import { describeRoutes } from "./openapi.ts";
import type { Caller, HttpCall, Route } from "./route.ts";
import { Streams } from "./stream.ts";
import { WaitingLine } from "./waiting-line.ts";

declare module "fastify" {
  interface FastifyContextConfig {
    route?: Route;
  }
  interface FastifyRequest {
    caller: Caller;
  }
}

export type Address = Readonly<{ host: string; port: number }>;

type Certificate = Readonly<{ cert: string; key: string }>;

export type HttpOptions = Readonly<{
  address: Address;
  /** Without a certificate, handshakes fail until `useCertificate`. */
  tls: Partial<Certificate> | undefined;
  routes: readonly Route[];
  /** Says who is calling, before the body is read, or throws. No route matched if there is none. */
  authorize(request: IncomingMessage, route: Route | undefined): Caller;
  /** May have an authorized call answered elsewhere. It rejects only if nothing was answered. */
  divert?:
    | ((request: IncomingMessage, response: ServerResponse) => Promise<void> | undefined)
    | undefined;
  /** How long a request may wait for its turn. */
  queueSeconds: number;
  durationMetric: string;
  metrics: Metrics;
  log: Log;
}>;

export type HttpServer = Readonly<{
  url: string;
  useCertificate(certificate: Certificate): void;
  close(): Promise<void>;
}>;

const shutdownGraceMs = 5000;

export async function startHttpServer(options: HttpOptions): Promise<HttpServer> {
  const { address, tls, routes, log } = options;
  const answerError = (error: unknown, request: FastifyRequest, reply: FastifyReply) => {
    const failure = toApiError(error);
    if (failure.reason === "InternalError")
      log.error({ err: error, url: request.url }, "request failed");
    if (failure.reason === "Unauthorized") reply.header("www-authenticate", "Bearer");
    if (failure.reason === "ServiceUnavailable") reply.header("retry-after", "1");
    reply.code(failure.status).send(statusOf(failure));
  };
  const app: FastifyInstance = fastify({
    https: tls ?? null,
    bodyLimit: limits.requestBytes,
    requestTimeout: 60_000,
    routerOptions: { maxParamLength: 4096 },
    frameworkErrors: answerError,
  });
  app.setErrorHandler(answerError);
  app.setNotFoundHandler((request) => {
    throw noRoute(request, routes);
  });
  const offers = new OfferScanner();
  // Callers such as curl label their JSON carelessly, so every body is read as JSON.
  app.removeAllContentTypeParsers();
  app.addContentTypeParser(
    "*",
    { parseAs: "buffer" },
    async (request: FastifyRequest, raw: Buffer) =>
      request.routeOptions.config.route?.takesOffer
        ? (offers.scan(raw, parseBody) ?? parseBody(raw.toString(), ["hosts", "weights"]))
        : parseBody(raw.toString()),
  );
  limitConnections(app.server, log);
  const line = new WaitingLine(options.queueSeconds * 1000);
  app.server.on("connection", () => line.noteConnection());
  addGate(app, line, options);

  await describeRoutes(app);
  const streams = new Streams();
  const openApi: Route = {
    method: "GET",
    path: "/openapi.json",
    summary: "This description",
    allows: ["reader", "scheduler", "agent"],
    handle: () => ({ json: app.swagger() }),
  };
  for (const route of [...routes, openApi]) addRoute(app, route, line, streams);

  await app.listen({ ...address, backlog: 4096 }).catch((cause: unknown) => {
    throw new Error(`cannot listen on ${address.host}:${address.port}: ${messageOf(cause)}`, {
      cause,
    });
  });
  const host = address.host.includes(":") ? `[${address.host}]` : address.host;
  const bound = app.server.address();
  const port = typeof bound === "object" ? bound?.port : address.port;
  return {
    url: `${tls ? "https" : "http"}://${host}:${port}`,
    useCertificate(certificate) {
      if (app.server instanceof TlsServer) app.server.setSecureContext(certificate);
    },
    async close() {
      streams.endAll();
      const sweep = setInterval(() => app.server.closeIdleConnections(), 50);
      const deadline = setTimeout(() => app.server.closeAllConnections(), shutdownGraceMs);
      await app.close();
      clearInterval(sweep);
      clearTimeout(deadline);
    },
  };
}

/** Health and metrics do not, so that an overloaded server can still be watched. */
const waitsInLine = ({ allows, isLocal }: Route) => allows !== "anyone" && !isLocal;

/** What every request passes: access control and the backlog on its way in, the clock on its way out. */
function addGate(app: FastifyInstance, line: WaitingLine, options: HttpOptions): void {
  const { authorize, divert, durationMetric, metrics } = options;
  const backlog = new Backlog();
  const observe = metrics.histogram(
    {
      name: durationMetric,
      help: "Time to answer a request.",
      labels: ["method", "path", "status", "error"],
    },
    secondsBuckets,
  );
  app.decorateRequest("caller");
  app.addHook("onRequest", (request, reply, done) => {
    const { route } = request.routeOptions.config;
    request.caller = authorize(request.raw, route);
    const bodyBytes = Math.min(Number(request.headers["content-length"] ?? 0), limits.requestBytes);
    if (route && waitsInLine(route)) line.assertOpen();
    if (route?.allows !== "anyone") backlog.admit(bodyBytes, reply.raw);
    const diverted = route && !route.isLocal ? divert?.(request.raw, reply.raw) : undefined;
    if (diverted) diverted.then(() => reply.hijack(), done);
    else done();
  });
  app.addHook("onResponse", ({ method, routeOptions }, { statusCode, elapsedTime }, done) => {
    const error = statusCode < 400 ? "Success" : ApiError.reasonFor(statusCode);
    const labels = { method, path: routeOptions.url ?? "", status: `${statusCode}`, error };
    observe(labels, elapsedTime / 1000);
    done();
  });
}

function addRoute(app: FastifyInstance, route: Route, line: WaitingLine, streams: Streams): void {
  app.route<{ Params: HttpCall["params"] }>({
    method: route.method,
    url: route.path,
    config: { route },
    exposeHeadRoute: route.allows === "anyone",
    async handler({ params, query, body, headers, caller }, reply) {
      const handle = () => {
        // A claim that nobody hears of would hold its room until it expires.
        if (reply.raw.destroyed) throw new ApiError("BadRequest", "the caller has left");
        return route.handle({
          params,
          query,
          body,
          caller,
          contentType: headers["content-type"],
          onClose: (listener) => reply.raw.once("close", listener),
        });
      };
      const answer = await (waitsInLine(route) ? line.run(handle) : handle());
      if ("stream" in answer) return streams.serve(answer, reply.hijack().raw);
      reply.headers(answer.headers ?? {});
      if ("text" in answer) return reply.type(answer.contentType).send(answer.text);
      return reply.code(answer.status ?? 200).send(answer.json);
    },
  });
}

function noRoute({ method, url }: FastifyRequest, routes: readonly Route[]): ApiError {
  const [path] = url.split("?");
  const methods = routes.filter((route) => route.path === path).map((route) => route.method);
  return methods.length > 0
    ? new ApiError("MethodNotAllowed", `${path} takes ${methods.join(" or ")}, not ${method}`)
    : new ApiError(
        "NotFound",
        `there is no route ${method} ${quote(path)}; /openapi.json lists them`,
      );
}
