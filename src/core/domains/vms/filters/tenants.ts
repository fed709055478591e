import { never, pass } from "../../../ledger/verdict.ts";
import { defineFilter, isOwnerless, type VmHostFacts } from "../vm.ts";

export const allowedProjects = tenantFilter({
  name: "filter_allowed_projects",
  summary: "Keeps a host whose `spec.allowedProjects` is empty or has the project.",
  needsProject: true,
  tenantsOf: (facts) => facts.allowedProjects,
});

export const aggregateMetadata = tenantFilter({
  name: "filter_aggregate_metadata",
  summary: "Keeps a host whose aggregates have no `filter_tenant_id`, or one with the project.",
  needsProject: false,
  tenantsOf: (facts) => facts.tenants,
});

export const projectAggregates = tenantFilter({
  name: "filter_project_aggregates",
  summary:
    "Like `filter_aggregate_metadata`, but one aggregate that is open to all opens the host.",
  needsProject: true,
  tenantsOf: (facts) => (facts.hasOpenAggregate ? undefined : facts.tenants),
});

type TenantRule = Readonly<{
  name: string;
  summary: string;
  /** The filter is off for a request without a project, if its caller has judged the hosts. */
  needsProject: boolean;
  tenantsOf(facts: VmHostFacts): ReadonlySet<string> | undefined;
}>;

function tenantFilter({ name, summary, needsProject, tenantsOf }: TenantRule) {
  return defineFilter({
    name,
    summary,
    // Who may use a host is configuration, and holds while the host's figures are missing.
    withoutData: "judge",
    byLikeness: () => true,
    reasons: { "other-projects-only": "is set aside for other projects" },
    prepare(_, vm) {
      const { project = "" } = vm;
      if (isOwnerless(vm) || (needsProject && !project && vm.vetted)) return undefined;
      const rejection = never("other-projects-only");
      return ({ facts }) => (tenantsOf(facts)?.has(project) === false ? rejection : pass);
    },
  });
}
