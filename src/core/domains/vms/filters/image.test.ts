import { expect, test } from "vitest";
import {
  intent,
  internalIntents,
  tryFilter,
  verdictOf,
  withImage,
} from "../../../../../test/steps/trial.ts";

const filter = "filter_image_properties";
const dropped = "never image-needs-other-hypervisor";

test.each([
  { image: { img_hv_type: "kvm" }, want: "pass", odd: false },
  { image: { img_hv_type: "vmware" }, want: dropped, odd: false },
  { image: { img_hv_type: "BareMetal" }, want: dropped, odd: false },
  { image: { hypervisor_type: "vmware" }, want: dropped, odd: false },
  { image: { img_hv_type: "kvm", hypervisor_type: "vmware" }, want: "pass", odd: false },
  { image: { img_hv_type: null, hypervisor_type: "vmware" }, want: dropped, odd: false },
  { image: { img_hv_type: "xen" }, want: "pass", odd: true },
  { image: {}, want: "pass", odd: true },
])("an image with $image gets $want on a KVM host", ({ image, want, odd }) => {
  const row = { request: withImage(image) };
  expect(verdictOf(filter, row)).toBe(want);
  const events = tryFilter(filter, row).hearing.events.map(({ event }) => event);
  expect(events).toEqual(odd ? ["image_properties_hv_type_undetermined"] : []);
});

test("a VMware image may go to a host that has no Hypervisor", () => {
  expect(verdictOf(filter, { host: null, request: withImage({ img_hv_type: "vmware" }) })).toBe(
    "pass",
  );
});

test.each(internalIntents)("%s is not checked, and counts no event", (name) => {
  const request = { ...withImage({ img_hv_type: "vmware" }), ...intent(name) };
  expect(verdictOf(filter, { request })).toBe("pass");
  expect(tryFilter(filter, { request: intent(name) }).hearing.events).toEqual([]);
});
