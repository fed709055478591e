import type { IncomingMessage } from "node:http";
import { BlockList, isIP } from "node:net";
import { ApiError } from "../adapters/store/api-error.ts";
import { quote } from "../core/problems.ts";
import type { Caller, Route } from "../runtime/http/route.ts";
import type { Settings } from "./settings/schema.ts";
import { bearerIn, type Tokens } from "./tokens.ts";

type Incoming = Pick<IncomingMessage, "headers"> &
  Readonly<{ socket: Readonly<{ remoteAddress?: string | undefined }> }>;

const isLoopback = (host: string) => /^(localhost|127(\.\d{1,3}){3}|::1|\[::1\])$/i.test(host);

/** Says who is calling and whether they may. Throws at once if the address needs a token. */
export function accessControl(
  { listen, schedulerAllow }: Pick<Settings, "listen" | "schedulerAllow">,
  tokens: Tokens,
): (request: Incoming, route: Route | undefined) => Caller {
  if (tokens.size === 0 && !isLoopback(listen.host)) {
    throw new Error(
      `other machines can reach ${listen.host}, so it needs a token: set --token-file or BERTH_TOKEN`,
    );
  }
  const schedulers = new BlockList();
  for (const { network, prefix, family } of schedulerAllow) {
    schedulers.addSubnet(network, prefix, family);
  }

  function identify({ headers, socket }: Incoming, route: Route | undefined): Caller {
    if (tokens.size === 0) {
      assertLocalName(headers.host);
      return { role: "operator" };
    }
    const token = bearerIn(headers.authorization);
    const caller = token && tokens.callerWith(token);
    if (caller) return caller;
    const peer = socket.remoteAddress ?? "";
    // A browser on an allowed machine always sends an Origin, and Nova never does.
    const isOpen = route?.path.startsWith("/scheduler/") && !headers.origin && isIP(peer);
    if (isOpen && schedulers.check(peer, isIP(peer) === 6 ? "ipv6" : "ipv4")) {
      return { role: "scheduler" };
    }
    const advice = "send one as a bearer token; commands take --token-file or BERTH_TOKEN";
    throw new ApiError(
      "Unauthorized",
      token ? "this token is not known" : `this server needs a token: ${advice}`,
    );
  }

  return (request, route) => {
    if (route?.allows === "anyone") return { role: "reader" };
    assertSameOrigin(request);
    const caller = identify(request, route);
    if (!route || caller.role === "operator" || route.allows.includes(caller.role)) return caller;
    throw new ApiError(
      "Forbidden",
      `the role ${caller.role} may not ${route.method} ${route.path}`,
    );
  };
}

/** A page whose own name has been pointed at 127.0.0.1 would pass the Origin check. */
function assertLocalName(host = "localhost"): void {
  if (isLoopback(host.replace(/:\d+$/, ""))) return;
  const message = `without tokens this server answers only as localhost, not as ${quote(host)}`;
  throw new ApiError("Forbidden", message);
}

function assertSameOrigin({ headers: { origin, host } }: Incoming): void {
  if (origin === undefined || origin.replace(/^https?:\/\//, "") === host) return;
  throw new ApiError("Forbidden", `a page from ${quote(origin)} may not call this server`);
}
