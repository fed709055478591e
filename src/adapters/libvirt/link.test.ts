import { afterEach, expect, test, vi } from "vitest";
import { cleanUp, eventually, onCleanUp } from "../../../test/support/berth.ts";
import { reply, startFakeLibvirtd } from "../../../test/support/fake-libvirtd.ts";
import { NotConnected, ProtocolError } from "./errors.ts";
import { programs } from "./frames.ts";
import { LibvirtLink } from "./link.ts";
import { defaultTiming } from "./rpc.ts";
import { int, string } from "./xdr.ts";

afterEach(cleanUp);

async function linked(timing = {}) {
  const fake = await startFakeLibvirtd();
  const link = new LibvirtLink(fake, { ...defaultTiming, ...timing });
  const onChange = vi.fn();
  link.onChange(onChange);
  onCleanUp(() => link.close());
  return { fake, link, onChange };
}

test("opens once for all its callers, and registers for events first", async () => {
  const { fake, link } = await linked();
  const [daemon] = await Promise.all([link.daemon(), link.daemon()]);
  expect(fake.received.map((it) => it.procedure)).toEqual([66, 60, 1, 316]);
  expect(await daemon.hypervisorVersion()).toBe("7.2.22");
  expect(await daemon.nodeInfo()).toEqual({ cpus: 6, memoryBytes: 3 * 2 ** 30 });
});

test("matches replies that come out of order, with an event between them", async () => {
  const { fake, link, onChange } = await linked();
  fake.handlers.hostname = () => undefined;
  fake.handlers.capabilities = (call, socket) => {
    reply(socket, call, [string("second")]);
    fake.sendEvent();
    reply(socket, fake.callsOf("hostname")[0], [string("first")]);
  };
  const daemon = await link.daemon();
  expect(await Promise.all([daemon.hostname(), daemon.capabilities()])).toEqual([
    "first",
    "second",
  ]);
  expect(onChange).toHaveBeenCalledOnce();
});

test("a refusal fails one call, and keeps the connection", async () => {
  const { fake, link } = await linked();
  fake.handlers.capabilities = () => 1;
  const daemon = await link.daemon();
  await expect(daemon.capabilities()).rejects.toMatchObject({ code: 1 });
  expect(await link.daemon()).toBe(daemon);
});

test("a lost connection fails its calls, and the next one registers again", async () => {
  const { fake, link, onChange } = await linked();
  fake.handlers.capabilities = () => void fake.stop();
  await expect((await link.daemon()).capabilities()).rejects.toThrow(NotConnected);
  await expect(link.daemon()).rejects.toThrow("is the daemon running?");
  expect(onChange).toHaveBeenCalledOnce();
  await fake.start();
  await link.daemon();
  expect(fake.callsOf("registerEvents")).toHaveLength(2);
});

test("a call has a deadline", async () => {
  const { fake, link } = await linked({ callMs: 50 });
  fake.handlers.authList = () => undefined;
  await expect(link.daemon()).rejects.toThrow("no answer in 0.05 s");
});

test("answers pings, and gives up on a daemon that does not", async () => {
  const { fake, link } = await linked({ pingMs: 100 });
  const daemon = await link.daemon();
  const keepalives = (procedure) =>
    fake.received.filter((it) => it.program === programs.keepalive && it.procedure === procedure);
  fake.push(programs.keepalive, 1);
  await eventually(() => keepalives(2).length === 1 && keepalives(1).length > 4);
  fake.host.answersPings = false;
  fake.handlers.hostname = () => undefined;
  await expect(daemon.hostname()).rejects.toThrow("no answer to 3 pings");
});

test.each([
  ["an oversized frame", (_, socket) => void socket.write(int(2 ** 30)), "over the limit"],
  ["another protocol", (_, socket) => void socket.write("SSH-2.0-OpenSSH\r\n"), "does not speak"],
  ["a reply that is cut short", () => [int(100)], "ends in the middle"],
  [
    "a stray reply",
    (call, socket) => reply(socket, { ...call, serial: 99 }, []),
    "answers no call",
  ],
  [
    "a mixed-up reply",
    (call, socket) => reply(socket, { ...call, procedure: 9 }, []),
    "another call",
  ],
])("%s ends the connection with a clear error", async (_, handler, message) => {
  const { fake, link } = await linked();
  fake.handlers.capabilities = handler;
  const error = await (await link.daemon()).capabilities().catch((it) => it);
  expect(error).toBeInstanceOf(ProtocolError);
  expect(error.message).toContain(message);
  expect(await (await link.daemon()).libraryVersion()).toBe("9.0.0");
});

test("says what to do when the daemon wants a login", async () => {
  const { fake, link } = await linked();
  fake.handlers.authList = () => [int(1), int(2)];
  await expect(link.daemon()).rejects.toThrow('auth_unix_rw = "none"');
});

test("a driver without events still opens", async () => {
  const { fake, link } = await linked();
  fake.handlers.registerEvents = () => 3;
  expect(await (await link.daemon()).domains()).toEqual([]);
});
