import { once } from "node:events";
import { createServer } from "node:http";
import { text } from "node:stream/consumers";
import { onCleanUp } from "../../support/berth.ts";

/** `before` swallows the call. `after` lets it take effect, and swallows the answer. */
type Wire = { when: "before" | "after"; body: RegExp; trip(): Promise<unknown> };

/** Passes HTTP calls on to a service on loopback. Each wire trips once, at the first call that matches. */
export async function startTripwire(serviceUrl: string) {
  const { origin, pathname } = new URL(serviceUrl);
  const wires: Wire[] = [];
  const take = (when: Wire["when"], body: string) => {
    const at = wires.findIndex((wire) => wire.when === when && wire.body.test(body));
    return at < 0 ? undefined : wires.splice(at, 1)[0];
  };
  async function pass(request, response) {
    const body = await text(request);
    const early = take("before", body);
    if (early) return early.trip();
    const { host, connection, ...headers } = request.headers;
    const answer = await fetch(origin + request.url, {
      method: request.method,
      headers: { ...headers, connection: "close" },
      body: body || undefined,
    });
    const content = await answer.text();
    const late = take("after", body);
    if (late) return late.trip();
    response.writeHead(answer.status, { "content-type": "application/json" }).end(content);
  }
  const server = createServer((request, response) =>
    pass(request, response).catch(() => response.destroy()),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}${pathname}`, wires };
}
