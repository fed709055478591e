import fc from "fast-check";
import { expect, test } from "vitest";
import { runs } from "../../../test/property/runs.ts";
import { ProtocolError } from "./errors.ts";
import { encodeFrame, FrameReader, maxFrameBytes, programs } from "./frames.ts";
import { int, maxStringBytes, present, string, XdrReader } from "./xdr.ts";

const bytes = (maxLength) => fc.uint8Array({ maxLength }).map((it) => Buffer.from(it));
const word = fc.integer({ min: 0, max: 2 ** 32 - 1 });
const frames = fc.array(
  fc.record({
    program: fc.constantFrom(...Object.values(programs)),
    ...{ procedure: word, type: word, serial: word, status: word },
    payload: bytes(100),
  }),
  { minLength: 1 },
);

function readInChunks(stream, sizes) {
  const reader = new FrameReader();
  const read = [];
  for (let at = 0, turn = 0; at < stream.length; turn++) {
    const end = at + sizes[turn % sizes.length];
    read.push(...reader.read(stream.subarray(at, end)));
    at = end;
  }
  return read;
}

const chunkSizes = fc.array(fc.integer({ min: 1, max: 90 }), { minLength: 1 });

function allowingProtocolErrors(read) {
  try {
    read();
  } catch (error) {
    expect(error).toBeInstanceOf(ProtocolError);
  }
}

test("a call has the bytes that a real client sends", () => {
  const payload = Buffer.concat([present(string("qemu:///system")), int(0)]);
  const call = { program: programs.remote, procedure: 1, type: 0, serial: 3, status: 0, payload };
  const sent = `00000038 20008086 00000001 00000001 00000000 00000003 00000000
    00000001 0000000e 71656d753a2f2f2f73797374656d0000 00000000`;
  expect(encodeFrame(call).toString("hex")).toBe(sent.replace(/\s/g, ""));
});

test("frames come out as they went in, however the stream is cut", () => {
  const property = fc.property(frames, chunkSizes, (sent, sizes) => {
    expect(readInChunks(Buffer.concat(sent.map(encodeFrame)), sizes)).toEqual(sent);
  });
  fc.assert(property, runs(500));
});

test("a damaged stream gives frames or a protocol error, and nothing else", () => {
  const damage = fc.array(fc.tuple(fc.nat(), fc.nat(255)), { minLength: 1 });
  const property = fc.property(frames, chunkSizes, damage, (sent, sizes, changes) => {
    const stream = Buffer.concat(sent.map(encodeFrame));
    for (const [at, value] of changes) stream[at % stream.length] = value;
    allowingProtocolErrors(() => readInChunks(stream, sizes));
  });
  fc.assert(property, runs(2000));
});

test.each([
  ["an oversized frame, by its length alone", int(maxFrameBytes + 1), "over the limit of 32 MiB"],
  ["an undersized frame", int(27), "shorter than its header"],
  ["another program", Buffer.concat([int(28), int(7), Buffer.alloc(20)]), "unknown program 0x7"],
])("refuses %s", (_, stream, message) => {
  expect(() => new FrameReader().read(stream)).toThrow(message);
});

test("takes a frame at the limit", () => {
  const payload = Buffer.alloc(maxFrameBytes - 28);
  const frame = { program: programs.remote, procedure: 1, type: 1, serial: 1, status: 0, payload };
  const [read] = readInChunks(encodeFrame(frame), [65_536]);
  expect(read.payload.length).toBe(payload.length);
});

test("values come out as they went in", () => {
  const property = fc.property(fc.string({ unit: "grapheme" }), fc.integer(), (text, number) => {
    const reader = new XdrReader(Buffer.concat([string(text), int(number)]));
    expect([reader.string(), reader.int()]).toEqual([text, number]);
  });
  fc.assert(property, runs(500));
});

test("any bytes give values or a protocol error, and nothing else", () => {
  const parts = fc.array(fc.oneof(fc.nat(9).map(int), bytes(9)));
  const property = fc.property(parts, (payload) => {
    const it = new XdrReader(Buffer.concat(payload));
    allowingProtocolErrors(() => it.list(9, () => [it.optional(() => it.string()), it.u64()]));
  });
  fc.assert(property, runs(2000));
});

test("refuses a string or a list that is over its limit, or cut short", () => {
  expect(() => new XdrReader(int(maxStringBytes + 1)).string()).toThrow("over the limit");
  expect(() => new XdrReader(int(-1)).list(10, () => 0)).toThrow("over the limit");
  expect(() => new XdrReader(int(5)).string()).toThrow("ends in the middle");
});
