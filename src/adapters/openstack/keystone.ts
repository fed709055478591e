import { z } from "zod";
import { quote } from "../../core/problems.ts";
import type { Cloud, Login } from "./cloud.ts";
import { timestamp } from "./time.ts";
import { type Message, OpenStackError, type Reply } from "./transport.ts";

const endpoint = z.object({
  interface: z.string(),
  region_id: z.string().nullish(),
  region: z.string().nullish(),
  url: z.string(),
});

const tokenBody = z.object({
  token: z.object({
    issued_at: timestamp,
    expires_at: timestamp,
    catalog: z.array(z.object({ type: z.string(), endpoints: z.array(endpoint) })).default([]),
  }),
});

export type Session = Readonly<{
  token: string;
  /** By this machine's clock, which need not agree with Keystone's. */
  renewAt: number;
  catalog: z.output<typeof tokenBody>["token"]["catalog"];
}>;

const withoutSlash = (url: string) => url.replace(/\/+$/, "");
const v3 = (url: string) => `${withoutSlash(url).replace(/\/v(3|2\.0)$/, "")}/v3`;

function authOf(login: Login) {
  if (login.kind === "password") {
    const user = { ...login.user, password: login.password };
    return { identity: { methods: ["password"], password: { user } }, scope: login.scope };
  }
  // An application credential has its own scope, and Keystone refuses another.
  const application_credential = { ...login.credential, secret: login.secret };
  return { identity: { methods: ["application_credential"], application_credential } };
}

export function loginMessage({ authUrl, login }: Cloud): Message {
  const url = new URL(`${v3(authUrl)}/auth/tokens`);
  return { method: "POST", url, body: { auth: authOf(login) } };
}

export function sessionIn({ headers, body }: Reply, { authUrl }: Cloud, now: number): Session {
  const token = headers["x-subject-token"];
  const details = tokenBody.safeParse(body).data?.token;
  if (typeof token !== "string" || !details) {
    throw new OpenStackError(`${authUrl} gave no token; is it Keystone's address?`);
  }
  const lifeMs = details.expires_at - details.issued_at;
  return { token, renewAt: now + lifeMs * 0.8, catalog: details.catalog };
}

/** The cloud has no such service. */
export class NoEndpoint extends OpenStackError {}

/** The address of the first of these service types that the catalog has. */
export function endpointOf(types: readonly string[], { catalog }: Session, cloud: Cloud): string {
  const wanted = cloud.interface ?? "public";
  const regionOf = (it: z.output<typeof endpoint>) => it.region_id ?? it.region;
  for (const type of types) {
    const found = catalog
      .flatMap((service) => (service.type === type ? service.endpoints : []))
      .filter((it) => it.interface === wanted && (!cloud.region || regionOf(it) === cloud.region));
    const regions = [...new Set(found.map(regionOf))];
    const override = cloud.endpoints?.[type];
    if (!override && regions.length > 1) {
      throw new OpenStackError(`${type} is in the regions ${regions.join(", ")}; set region_name`);
    }
    const url = override ?? found[0]?.url;
    if (url) return type === "identity" ? v3(url) : withoutSlash(url);
  }
  if (catalog.length === 0) throw new OpenStackError("the token has no catalog; name a project");
  const where = cloud.region ? ` in the region ${quote(cloud.region)}` : "";
  throw new NoEndpoint(`the catalog has no ${wanted} endpoint for ${types[0]}${where}`);
}
