// The least that any server must do for a Nova request: parse the body and echo the names.
import { fastify } from "fastify";

const app = fastify({ bodyLimit: 32 * 2 ** 20 });
app.addContentTypeParser("application/json", { parseAs: "buffer" }, (_, raw, done) =>
  done(null, JSON.parse(raw.toString())),
);
app.post("/scheduler/nova/external", ({ body }) => ({ hosts: body.hosts.map((it) => it.host) }));
console.log(`floor at ${await app.listen({ host: "127.0.0.1", port: 0 })}`);
