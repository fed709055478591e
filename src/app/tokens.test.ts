import { expect, test } from "vitest";
import { Tokens } from "./tokens.ts";

function read(text) {
  const tokens = new Tokens();
  tokens.read(text, "tokens");
  return tokens;
}

test.each([
  ["s3cret", { role: "operator" }],
  ["# ours\r\n\r\n  s3cret\treader  # the console\r\n", { role: "reader" }],
  ["other\rs3cret agent node-1", { role: "agent", host: "node-1" }],
  ["s3cret#more", undefined],
  ["other\n#s3cret", undefined],
])("in %j the token is %j", (text, want) => {
  expect(read(text).callerWith("s3cret")).toEqual(want);
});

test.each([
  ["# none\n", /^tokens holds no token/],
  ["\nreader s3cret", /^tokens:2: write TOKEN/],
  ["s3cret agent", /name of its host/],
  ["s3cret reader node-1", /name of its host/],
  ["s3cret\ns3cret reader", /^tokens:2: .*twice/],
  ["“s3cret”", /printable ASCII/],
  ["s3cret,reader", /then a space/],
  [" reader", /the token first/],
])("%j is refused without being quoted", (text, message) => {
  expect(() => read(text)).toThrow(message);
  expect(() => read(text)).not.toThrow(/s3cret/);
});
