import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { Migrations } from "./openstack-migrations.ts";
import { fault, novaRoute, placementRoute } from "./openstack-routes.ts";
import { CloudState } from "./openstack-state.ts";

export const password = "double-password";
export const applicationCredential = { id: "credential-a", secret: "double-secret" };

const unauthorized = {
  status: 401,
  body: { error: { code: 401, message: "The request you have made requires authentication." } },
};

const isAbove = (a, b) => a.localeCompare(b, "en", { numeric: true }) > 0;

/** Keystone, Nova and Placement on one loopback port, over a {@link CloudState}. */
export class OpenStackDouble {
  state = new CloudState();
  migrations = new Migrations(this.state);
  pageSize = 1000;
  tokenLifeMs = 3_600_000;
  /** Clear it to revoke them. */
  tokens = new Set();
  logins = 0;
  /** `GET /compute/servers/detail`, for each call so far. */
  calls = [];
  newest = { compute: "2.93", placement: "1.39" };
  /** Sees each call first, and may answer it with `{ status, body, headers }`. */
  intercept = (_call) => undefined;
  /** The catalog, by type. Each is `(path, call) => ({ status, body })`; add any other. */
  services = {
    compute: (path, call) => this.migrations.route(path, call) ?? novaRoute(this.state, path, call),
    placement: (path, call) => placementRoute(this.state, path, call),
    identity: () => fault(404, "It could not be found."),
  };
  url = "";
  #server;

  static async start({ tls } = {}) {
    const double = new OpenStackDouble();
    const listener = (request, response) => double.#serve(request, response);
    const server = tls ? createSecureServer(tls, listener) : createServer(listener);
    await once(server.listen(0, "127.0.0.1"), "listening");
    double.#server = server;
    double.url = `${tls ? "https" : "http"}://127.0.0.1:${server.address().port}`;
    return double;
  }

  /** For `new OpenStack(...)`. */
  get cloud() {
    const admin = { name: "admin", domain: { id: "default" } };
    const login = { kind: "password", user: admin, password, scope: { project: admin } };
    return { authUrl: `${this.url}/identity`, login };
  }

  /** Writes a clouds.yaml with the cloud `double`, and returns the variables that lead to it. */
  configure(folder) {
    const auth = { auth_url: this.cloud.authUrl, username: "admin", project_name: "admin" };
    const file = join(folder, "clouds.yaml");
    writeFileSync(file, JSON.stringify({ clouds: { double: { auth: { ...auth, password } } } }));
    return { OS_CLIENT_CONFIG_FILE: file };
  }

  async stop() {
    const closed = once(this.#server.close(), "close");
    this.#server.closeAllConnections();
    await closed;
  }

  async #serve(request, response) {
    const { method, headers } = request;
    const url = new URL(request.url, this.url);
    const sent = method === "GET" ? "" : await text(request);
    const call = { method, url, headers, body: sent && JSON.parse(sent), pageSize: this.pageSize };
    this.calls.push(`${method} ${url.pathname}`);
    const reply = (await this.intercept(call)) ?? (await this.#answer(call));
    if (reply.hangUp) return request.socket.destroy();
    response.writeHead(reply.status ?? 200, {
      "content-type": "application/json",
      ...reply.headers,
    });
    response.end(reply.text ?? JSON.stringify(reply.body));
  }

  #answer(call) {
    if (call.url.pathname === "/identity/v3/auth/tokens") return this.#logIn(call.body.auth);
    if (!this.tokens.has(call.headers["x-auth-token"])) return unauthorized;
    const [, type, path] = /^\/([^/]+)(.*)$/.exec(call.url.pathname);
    const [, version] = call.headers["openstack-api-version"]?.split(" ") ?? [];
    const max_version = this.newest[type];
    if (version && max_version && isAbove(version, max_version)) {
      if (type === "placement") return { status: 406, body: { errors: [{ max_version }] } };
      return fault(406, `Minimum is 2.1 and maximum is ${max_version}.`);
    }
    return this.services[type](path, call);
  }

  #logIn({ identity, scope }) {
    const credential = identity.application_credential;
    const isValid = credential
      ? credential.secret === applicationCredential.secret && !scope
      : identity.password.user.password === password;
    if (!isValid) return unauthorized;
    const token = `token-${++this.logins}`;
    this.tokens.add(token);
    const catalog = Object.keys(this.services).map((type) => ({
      type,
      endpoints: ["public", "internal"].map((it) => ({
        interface: it,
        region_id: "RegionOne",
        url: `${this.url}/${type}`,
      })),
    }));
    const details = {
      issued_at: new Date().toISOString(),
      expires_at: new Date(Date.now() + this.tokenLifeMs).toISOString().replace("Z", ""),
      catalog: credential || scope ? catalog : undefined,
    };
    return { status: 201, headers: { "x-subject-token": token }, body: { token: details } };
  }
}
