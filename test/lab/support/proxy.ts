import { once } from "node:events";
import { connect, createServer, type Socket } from "node:net";
import { Transform } from "node:stream";
import { onCleanUp } from "../../support/berth.ts";

/** Passes connections on to a loopback port, and can fail the way a network does. */
export async function startProxy(targetPort: number) {
  const sockets = new Set<Socket>();
  let isStalled = false;
  let trap: { text: string; onCaught(deliver: () => Promise<unknown>): void } | undefined;
  const keep = (socket: Socket) => {
    sockets.add(socket);
    return socket.on("error", () => {});
  };
  const springingTrap = (far: Socket) =>
    new Transform({
      transform(chunk, _, passOn) {
        if (!trap || !chunk.includes(trap.text)) return passOn(null, chunk);
        trap.onCaught(() => {
          passOn(null, chunk);
          return once(far.resume(), "data");
        });
        trap = undefined;
      },
    });
  const server = createServer((near) => {
    keep(near);
    if (isStalled) return;
    const far = keep(connect(targetPort, "127.0.0.1"));
    near.pipe(springingTrap(far)).pipe(far).pipe(near);
    far.on("error", () => near.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onCleanUp(() => {
    server.close();
    for (const socket of sockets) socket.destroy();
  });
  return {
    port: server.address().port,
    /** Every connection stays open and carries nothing, for good. */
    stall() {
      isStalled = true;
      for (const socket of sockets) socket.unpipe().pause();
    },
    /** Holds up the next message with this text. Gives a function that delivers it at last. */
    delay: (text: string) => new Promise((onCaught) => (trap = { text, onCaught })),
    /** New connections work again. */
    mend() {
      isStalled = false;
    },
  };
}
