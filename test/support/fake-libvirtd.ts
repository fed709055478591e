import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { join } from "node:path";
import { procedures } from "../../src/adapters/libvirt/daemon.ts";
import {
  encodeFrame,
  type Frame,
  FrameReader,
  programs,
} from "../../src/adapters/libvirt/frames.ts";
import { int, present, string, XdrReader } from "../../src/adapters/libvirt/xdr.ts";
import { onCleanUp, temporaryFolder } from "./berth.ts";
import { domainCapabilities, twoCells } from "./libvirt-xml.ts";

/** The parts of a reply, an error's code, or nothing for a call that stays unanswered. */
type Handler = (call: Frame, socket: Socket) => Buffer[] | number | undefined;

const u64 = (value: number) => [int(0), int(value)];

export function reply(socket: Socket, call: Frame, answer: Buffer[] | number) {
  const isError = typeof answer === "number";
  const parts = isError ? [int(answer), int(0), present(string(`error ${answer}`))] : answer;
  const payload = Buffer.concat(parts);
  socket.write(encodeFrame({ ...call, type: 1, status: isError ? 1 : 0, payload }));
}

/** A daemon that a test can make misbehave. The lab has the real one. */
export async function startFakeLibvirtd() {
  const sockets = new Set<Socket>();
  const host = { capabilities: twoCells, domains: new Map<string, string>(), answersPings: true };
  const received: Frame[] = [];
  const handlers: Record<keyof typeof procedures, Handler> = {
    authList: () => [int(1), int(0)],
    supportsFeature: () => [int(1)],
    open: () => [],
    registerEvents: () => [int(0)],
    lifecycleEvent: () => 39,
    hostname: () => [string("Far-Away.example")],
    libraryVersion: () => u64(9_000_000),
    hypervisorVersion: () => u64(7_002_022),
    nodeInfo: () => [Buffer.alloc(128), ...u64(3 * 2 ** 20), int(6), Buffer.alloc(20)],
    capabilities: () => [string(host.capabilities)],
    domainCapabilities: () => [string(domainCapabilities)],
    listDomains: () => [
      int(host.domains.size),
      ...[...host.domains.keys()].flatMap((name) => [string(name), Buffer.alloc(16), int(1)]),
      int(host.domains.size),
    ],
    domainXml({ payload }) {
      const xml = host.domains.get(new XdrReader(payload).string());
      return xml === undefined ? 42 : [string(xml)];
    },
  };

  function answer(frame: Frame, socket: Socket) {
    received.push(frame);
    if (frame.program === programs.keepalive) {
      const isPing = frame.procedure === 1;
      if (isPing && host.answersPings) socket.write(encodeFrame({ ...frame, procedure: 2 }));
      return;
    }
    const [name] = Object.entries(procedures).find(([, it]) => it === frame.procedure) ?? [];
    const result = handlers[name as keyof typeof procedures](frame, socket);
    if (result !== undefined) reply(socket, frame, result);
  }

  const server = createServer((socket) => {
    const frames = new FrameReader();
    sockets.add(socket);
    socket.on("error", () => {}).on("close", () => sockets.delete(socket));
    socket.on("data", (chunk) => {
      for (const frame of frames.read(chunk)) answer(frame, socket);
    });
  });
  const path = join(temporaryFolder(), "socket");
  const start = () => once(server.listen(path), "listening");
  function stop() {
    server.close();
    for (const socket of sockets) socket.destroy();
  }
  function push(program: number, procedure: number) {
    const frame = { program, procedure, type: 2, serial: 1, status: 0, payload: Buffer.alloc(0) };
    for (const socket of sockets) socket.write(encodeFrame(frame));
  }
  onCleanUp(stop);
  await start();
  return {
    ...{ socket: path, uri: "qemu:///system", host, handlers, received, start, stop, push },
    sendEvent: () => push(programs.remote, procedures.lifecycleEvent),
    callsOf: (name: keyof typeof procedures) =>
      received.filter((it) => it.program === programs.remote && it.procedure === procedures[name]),
  };
}
