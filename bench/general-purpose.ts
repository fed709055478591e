import { aPipeline } from "../test/support/resources.ts";

const byMemory = [{ key: "resourceWeights", floatMapValue: { memory: 1 } }];

/** The steps of Cortex's pipeline of this name. A lab test holds the two together. */
export const generalPurpose = aPipeline("kvm-general-purpose-load-balancing", {
  ignorePreselection: true,
  filters: [
    { name: "filter_status_conditions" },
    { name: "filter_correct_az" },
    { name: "filter_host_instructions" },
    { name: "filter_image_properties" },
    { name: "filter_capabilities" },
    { name: "filter_has_requested_traits" },
    {
      name: "filter_external_customer",
      params: [{ key: "domainNamePrefixes", stringListValue: ["iaas-"] }],
    },
    { name: "filter_has_accelerators" },
    { name: "filter_instance_group_affinity" },
    { name: "filter_instance_group_anti_affinity" },
    { name: "filter_has_enough_capacity" },
    { name: "filter_allowed_projects" },
    { name: "filter_aggregate_metadata" },
    { name: "filter_live_migratable" },
    { name: "filter_requested_destination" },
    { name: "filter_quota_enforcement" },
  ],
  weighers: [
    { name: "kvm_prefer_smaller_hosts", params: byMemory },
    { name: "kvm_instance_group_soft_affinity" },
    { name: "kvm_binpack", multiplier: -1, params: byMemory },
    { name: "kvm_failover_evacuation" },
    { name: "kvm_committed_resource_reservation" },
  ],
});
