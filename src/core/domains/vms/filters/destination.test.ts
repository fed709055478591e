import { expect, test } from "vitest";
import {
  intent,
  internalIntents,
  toDestination,
  verdictOf,
} from "../../../../../test/steps/trial.ts";

const filter = "filter_requested_destination";
const host = {
  status: {
    aggregates: [
      { name: "zone", uuid: "u1" },
      { name: "ssd", uuid: "u2" },
    ],
  },
};

test.each([
  { name: "is off for an empty destination", wish: {}, want: "pass" },
  { name: "keeps the named host", wish: { host: "a" }, want: "pass" },
  { name: "matches whole host names", wish: { host: "aa" }, want: "never not-requested" },
  { name: "keeps the named node", wish: { node: "a" }, want: "pass" },
  { name: "drops another node", wish: { node: "b" }, want: "never not-requested" },
  { name: "matches an aggregate by uuid", wish: { aggregates: ["u1"] }, want: "pass" },
  { name: "takes any one of a comma-joined entry", wish: { aggregates: ["u9,u2"] }, want: "pass" },
  {
    name: "needs every entry",
    wish: { aggregates: ["u1", "u8,u9"] },
    want: "never outside-aggregate",
  },
  { name: "ignores an empty entry", wish: { aggregates: [""] }, want: "pass" },
  {
    name: "checks the host as well as the aggregates",
    wish: { aggregates: ["u1"], host: "b" },
    want: "never not-requested",
  },
  {
    name: "checks the aggregates as well as the host",
    wish: { aggregates: ["u9"], host: "a" },
    want: "never outside-aggregate",
  },
  {
    name: "drops a forbidden aggregate",
    wish: { forbidden_aggregates: ["u9", "u2"] },
    want: "never forbidden-aggregate",
  },
  {
    name: "keeps a host outside the forbidden ones",
    wish: { forbidden_aggregates: ["u9"] },
    want: "pass",
  },
])("filter_requested_destination $name", ({ wish, want }) => {
  expect(verdictOf(filter, { host, request: toDestination(wish), trustCaller: true })).toBe(want);
});

test.each([
  { name: "has no Hypervisor", host: null },
  { name: "lists no aggregates", host: {} },
  { name: "lists its aggregates by name alone", host: { status: { aggregates: ["zone"] } } },
])("a host that $name passes only for a trusted caller", ({ host }) => {
  const request = toDestination({ aggregates: ["u1"] });
  expect(verdictOf(filter, { host, request })).toBe("never no-aggregates");
  expect(verdictOf(filter, { host, request, trustCaller: true })).toBe("unchecked no-aggregates");
  expect(verdictOf(filter, { host, request: toDestination({ host: "a" }) })).toBe("pass");
});

test.each(internalIntents)("the destination is ignored for %s", (name) => {
  expect(verdictOf(filter, { request: { ...toDestination({ host: "b" }), ...intent(name) } })).toBe(
    "pass",
  );
});
