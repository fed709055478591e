import { describe, expect, test } from "vitest";
import {
  intent,
  ownerlessIntents,
  paramProblems,
  verdictOf,
  withImage,
} from "../../../../../test/steps/trial.ts";
import { novaObject } from "../../../../../test/support/nova.ts";

const having = (...traits) => ({ status: { traits } });
const missing = "never missing-trait";
const forbidden = "never forbidden-trait";
const gold = (mark) => ({ extraSpecs: { "trait:GOLD": mark } });
const root = (fields) => ({
  spec: { request_level_params: novaObject("RequestLevelParams", fields) },
});
const notDisabled = root({ root_forbidden: ["COMPUTE_STATUS_DISABLED"] });

test.each([
  { name: "keeps a required trait", host: having("GOLD"), request: gold("required"), want: "pass" },
  { name: "matches whole names", host: having("GOLDEN"), request: gold("required"), want: missing },
  {
    name: "counts custom traits",
    host: { spec: { customTraits: ["GOLD"] } },
    request: gold("required"),
    want: "pass",
  },
  {
    name: "counts the traits of groups",
    host: { spec: { groups: [{ trait: { name: "GOLD" } }] } },
    request: gold("forbidden"),
    want: forbidden,
  },
  {
    name: "needs every required trait",
    host: having("GOLD"),
    request: { extraSpecs: { "trait:GOLD": "required", "trait:SSD": "required" } },
    want: missing,
  },
  {
    name: "drops a forbidden trait",
    host: having("GOLD"),
    request: gold("forbidden"),
    want: forbidden,
  },
  { name: "keeps a host without the forbidden trait", request: gold("forbidden"), want: "pass" },
  { name: "ignores other marks", host: null, request: gold("preferred"), want: "pass" },
  {
    name: "reads root_required",
    host: having("SSD"),
    request: root({ root_required: ["GOLD"] }),
    want: missing,
  },
  {
    name: "reads root_forbidden",
    host: having("GOLD"),
    request: root({ root_forbidden: ["GOLD"] }),
    want: forbidden,
  },
  {
    name: "reads the image's traits",
    host: having("SSD"),
    request: withImage({ traits_required: ["GOLD"] }),
    want: missing,
  },
  {
    name: "calls a disabled service a passing state",
    host: having("COMPUTE_STATUS_DISABLED"),
    request: notDisabled,
    want: "not-now forbidden-trait",
  },
  {
    name: "puts a lasting reason before a disabled service",
    host: having("COMPUTE_STATUS_DISABLED"),
    request: { ...notDisabled, ...gold("required") },
    want: missing,
  },
  { name: "drops a host that reports no traits", request: gold("required"), want: missing },
  {
    name: "leaves unreported traits to a trusted caller",
    request: gold("required"),
    trustCaller: true,
    want: "unchecked no-traits",
  },
  {
    name: "does not trust a caller against reported traits",
    host: having("SSD"),
    request: gold("required"),
    trustCaller: true,
    want: missing,
  },
  {
    name: "does not trust a caller against a forbidden custom trait",
    host: { spec: { customTraits: ["GOLD"] } },
    request: { ...root({ root_required: ["SSD"] }), ...gold("forbidden") },
    trustCaller: true,
    want: forbidden,
  },
])("filter_has_requested_traits $name", (row) => {
  expect(verdictOf("filter_has_requested_traits", row)).toBe(row.want);
});

test.each([
  [
    "filter_has_accelerators",
    { extraSpecs: { "accel:device_profile": "gpu" } },
    "COMPUTE_ACCELERATORS",
  ],
  [
    "filter_packed_virtqueue",
    { extraSpecs: { "hw:virtio_packed_ring": "false" } },
    "COMPUTE_NET_VIRTIO_PACKED",
  ],
  [
    "filter_packed_virtqueue",
    withImage({ hw_virtio_packed_ring: true }),
    "COMPUTE_NET_VIRTIO_PACKED",
  ],
])("%s needs its trait only when asked (%#)", (filter, request, trait) => {
  expect(verdictOf(filter, { host: having(trait), request })).toBe("pass");
  expect(verdictOf(filter, { host: having("OTHER"), request })).toBe(missing);
  expect(verdictOf(filter, { host: having("OTHER") })).toBe("pass");
});

describe("filter_external_customer", () => {
  const name = "filter_external_customer";
  const params = { domainNamePrefixes: ["ext-", "iaas-"], ignoredDomainNames: ["iaas-test"] };
  const exclusive = having("CUSTOM_EXTERNAL_CUSTOMER_EXCLUSIVE");
  const from = (domain) => ({ hints: { domain_name: domain } });

  test.each([
    {
      name: "keeps an external domain on its hosts",
      host: exclusive,
      request: from(["iaas-x"]),
      want: "pass",
    },
    { name: "keeps an external domain off the others", request: from(["iaas-x"]), want: missing },
    { name: "reads a hint that is a plain string", request: from("ext-x"), want: missing },
    { name: "matches prefixes only", request: from(["my-iaas-x"]), want: "pass" },
    { name: "skips an ignored domain", request: from(["iaas-test"]), want: "pass" },
    {
      name: "lets other domains use exclusive hosts",
      host: exclusive,
      request: from(["home"]),
      want: "pass",
    },
    { name: "is off without the hint", want: "pass" },
    {
      name: "applies to a new commitment",
      request: intent("reserve_for_committed_resource", { domain_name: "iaas-x" }),
      want: missing,
    },
    ...ownerlessIntents.map((it) => ({
      name: `is off for ${it}`,
      request: intent(it, { domain_name: "iaas-x" }),
      want: "pass",
    })),
  ])("$name", (row) => {
    expect(verdictOf({ name, params }, row)).toBe(row.want);
  });

  test("can ask for the trait's earlier name", () => {
    const trait = "CUSTOM_EXTERNAL_CUSTOMER_SUPPORTED";
    expect(
      verdictOf(
        { name, params: { ...params, trait } },
        { host: having(trait), request: from("iaas-x") },
      ),
    ).toBe("pass");
  });

  test.each([{}, { domainNamePrefixes: [] }, { domainNamePrefixes: [""] }])(
    "rejects the params %j",
    (bad) => {
      expect(paramProblems(name, bad)).toEqual([expect.stringMatching(/^domainNamePrefixes/)]);
    },
  );
});
