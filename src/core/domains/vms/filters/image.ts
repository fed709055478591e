import { never, pass } from "../../../ledger/verdict.ts";
import { blankFacts } from "../host-facts.ts";
import { defineFilter, isInternal } from "../vm.ts";

export const imageProperties = defineFilter({
  name: "filter_image_properties",
  summary: "Keeps an image for `vmware` or `baremetal` off the hosts that have a Hypervisor.",
  withoutData: "judge",
  byLikeness: () => true,
  reasons: { "image-needs-other-hypervisor": "runs KVM, and the image is for {type}" },
  prepare(_, vm, { count }) {
    if (isInternal(vm)) return undefined;
    const { img_hv_type, hypervisor_type } = vm.imageProperties;
    const type = (img_hv_type ?? hypervisor_type ?? "").toLowerCase();
    if (type !== "vmware" && type !== "baremetal") {
      if (type !== "kvm") count("image_properties_hv_type_undetermined", { intent: vm.intent });
      return undefined;
    }
    const rejection = never("image-needs-other-hypervisor", { type });
    return ({ facts }) => (facts === blankFacts ? pass : rejection);
  },
});
