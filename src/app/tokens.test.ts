import { expect, test } from "vitest";
import { Tokens } from "./tokens.ts";

function read(text) {
  const tokens = new Tokens();
  tokens.read(text, "tokens");
  return tokens;
}

test.each([
  ["s3cret-of-length", { role: "operator" }],
  ["# ours\r\n\r\n  s3cret-of-length\treader  # the console\r\n", { role: "reader" }],
  ["another-long-token\rs3cret-of-length agent node-1", { role: "agent", host: "node-1" }],
  ["s3cret-of-length#more", undefined],
  ["another-long-token\n#s3cret-of-length", undefined],
])("in %j the token is %j", (text, want) => {
  expect(read(text).callerWith("s3cret-of-length")).toEqual(want);
});

test.each([
  ["# none\n", /^tokens holds no token/],
  ["\nreader s3cret-of-length", /^tokens:2: write TOKEN/],
  ["s3cret-of-length agent", /name of its host/],
  ["s3cret-of-length reader node-1", /name of its host/],
  ["s3cret-of-length\ns3cret-of-length reader", /^tokens:2: .*twice/],
  ["“s3cret-of-length”", /printable ASCII/],
  ["s3cret-of-length,reader", /then a space/],
  [" reader", /the token first/],
  ["s3cret-of-lengt reader", /^tokens:1: .*at least 16 characters; make one with/],
])("%j is refused without being quoted", (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).not.toThrow(/s3cret/);
});
