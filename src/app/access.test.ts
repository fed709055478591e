import { expect, test } from "vitest";
import { accessControl } from "./access.ts";
import { Tokens } from "./tokens.ts";

const nova = { method: "POST", path: "/scheduler/nova/external", allows: ["scheduler", "reader"] };
const placements = { ...nova, path: "/v1/placements" };
const schedulerAllow = [{ network: "192.0.2.0", prefix: 24, family: "ipv4" }];

function outcome(tokens, { headers = {}, from = "127.0.0.1", route = nova }) {
  const authorize = accessControl({ listen: { host: "127.0.0.1" }, schedulerAllow }, tokens);
  try {
    return authorize({ headers, socket: { remoteAddress: from } }, route).role;
  } catch (error) {
    return error.status;
  }
}

test.each(["0.0.0.0", "::", "192.0.2.1", "127.0.0.1.example"])("%s needs a token", (host) => {
  expect(() => accessControl({ listen: { host }, schedulerAllow }, new Tokens())).toThrow(
    "needs a token",
  );
});

test.each([
  [{ host: "localhost:8080" }, "operator"],
  [{ host: "[::1]:8080" }, "operator"],
  [{ host: "127.0.0.1:8080", origin: "http://127.0.0.1:8080" }, "operator"],
  [{ host: "127.0.0.1:8080", origin: "http://127.0.0.1:3000" }, 403],
  [{ host: "127.0.0.1:8080", origin: "null" }, 403],
  [{ host: "localhost.example:8080" }, 403],
])("without tokens, %j gives %s", (headers, want) => {
  expect(outcome(new Tokens(), { headers })).toBe(want);
});

test.each([
  ["loopback without a token", {}, 401],
  [
    "a token under any name",
    { headers: { authorization: "bearer s3cret-of-length", host: "b.example" } },
    "reader",
  ],
  ["another scheme", { headers: { authorization: "Basic s3cret-of-length" } }, 401],
  [
    "a role that the route lacks",
    { headers: { authorization: "Bearer s3cret-of-length" }, route: { ...nova, allows: [] } },
    403,
  ],
  ["an allowed network", { from: "192.0.2.9" }, "scheduler"],
  ["the same on a dual-stack socket", { from: "::ffff:192.0.2.9" }, "scheduler"],
  ["another network", { from: "198.51.100.9" }, 401],
  ["a forwarded address", { headers: { "x-forwarded-for": "192.0.2.9" } }, 401],
  ["an allowed network on another route", { from: "192.0.2.9", route: placements }, 401],
  [
    "a browser on an allowed network",
    { from: "192.0.2.9", headers: { host: "b", origin: "http://b" } },
    401,
  ],
])("with tokens: %s", (_, request, want) => {
  const tokens = new Tokens();
  tokens.read("s3cret-of-length reader", "tokens");
  expect(outcome(tokens, request)).toBe(want);
});
