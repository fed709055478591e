import { z } from "zod";
import type { FilterContext, Judge } from "../../../engine/step.ts";
import { never, notNow, pass, type Verdict } from "../../../ledger/verdict.ts";
import { disabledTrait } from "../host-facts.ts";
import { defineFilter, isOwnerless, type VmTerms } from "../vm.ts";

const reasons = {
  "missing-trait": "lacks the trait {trait}",
  "forbidden-trait": "has the forbidden trait {trait}",
  "no-traits": "reports no traits, and {trait} is required",
};

function traitTest(
  { noData }: FilterContext<VmTerms>,
  required: readonly string[],
  forbidden: readonly string[] = [],
): Judge<VmTerms> | undefined {
  if (required.length + forbidden.length === 0) return undefined;
  const needs = required.map((trait) => ({
    trait,
    missing: never("missing-trait", { trait }),
    unreported: noData("no-traits", { trait }),
  }));
  const bans = forbidden.map((trait) => ({
    trait,
    // Nova forbids this one in every request, and it goes when the service is enabled again.
    present: (trait === disabledTrait ? notNow : never)("forbidden-trait", { trait }),
  }));
  return ({ traits, facts }) => {
    let verdict: Verdict = pass;
    for (const { trait, missing, unreported } of needs) {
      if (traits.has(trait) || facts.childTraits?.has(trait)) continue;
      if (facts.reportsTraits || unreported.kind === "never") return missing;
      if (verdict === pass) verdict = unreported;
    }
    for (const { trait, present } of bans) {
      if (!traits.has(trait)) continue;
      if (present.kind === "never") return present;
      verdict = present;
    }
    return verdict;
  };
}

export const requestedTraits = defineFilter({
  name: "filter_has_requested_traits",
  summary: "Needs every required trait and no forbidden one, of the flavor, image and request.",
  withoutData: "drop",
  byLikeness: () => true,
  reasons,
  prepare: (_, vm, context) => traitTest(context, vm.requiredTraits, vm.forbiddenTraits),
});

export const accelerators = defineFilter({
  name: "filter_has_accelerators",
  summary: "A flavor with `accel:device_profile` needs the trait `COMPUTE_ACCELERATORS`.",
  withoutData: "drop",
  byLikeness: () => true,
  reasons,
  prepare: (_, { extraSpecs }, context) =>
    traitTest(context, "accel:device_profile" in extraSpecs ? ["COMPUTE_ACCELERATORS"] : []),
});

export const packedVirtqueue = defineFilter({
  name: "filter_packed_virtqueue",
  summary: "A flavor or image that names the packed ring needs `COMPUTE_NET_VIRTIO_PACKED`.",
  withoutData: "drop",
  byLikeness: () => true,
  reasons,
  prepare(_, { extraSpecs, imageProperties }, context) {
    const asks =
      "hw:virtio_packed_ring" in extraSpecs || "hw_virtio_packed_ring" in imageProperties;
    return traitTest(context, asks ? ["COMPUTE_NET_VIRTIO_PACKED"] : []);
  },
});

export const externalCustomer = defineFilter({
  name: "filter_external_customer",
  summary: "Keeps the VMs of domains with one of these name prefixes on hosts with `trait`.",
  params: z.strictObject({
    domainNamePrefixes: z.array(z.string().min(1)).min(1),
    ignoredDomainNames: z.array(z.string()).default([]),
    trait: z.string().min(1).default("CUSTOM_EXTERNAL_CUSTOMER_EXCLUSIVE"),
  }),
  withoutData: "drop",
  byLikeness: () => true,
  reasons,
  prepare({ domainNamePrefixes, ignoredDomainNames, trait }, vm, context) {
    const { domainName } = vm;
    if (isOwnerless(vm) || !domainName || ignoredDomainNames.includes(domainName)) return undefined;
    const isExternal = domainNamePrefixes.some((prefix) => domainName.startsWith(prefix));
    return traitTest(context, isExternal ? [trait] : []);
  },
});
