import { expect, test } from "vitest";
import { verdictOf } from "../../../../../test/steps/trial.ts";
import { aCloud } from "../../../../../test/support/cloud.ts";
import { aNovaRequest } from "../../../../../test/support/nova.ts";
import { aHypervisor } from "../../../../../test/support/resources.ts";

const request = { spec: { availability_zone: "az-a" } };

test.each([
  { name: "keeps the requested zone", request, want: "pass" },
  { name: "drops another zone", host: { zone: "az-b" }, request, want: "never wrong-zone" },
  {
    name: "drops a zone that only starts alike",
    host: { zone: "az-a2" },
    request,
    want: "never wrong-zone",
  },
  { name: "minds letter case", host: { zone: "AZ-A" }, request, want: "never wrong-zone" },
  { name: "drops an unlabelled host", host: { zone: "" }, request, want: "never no-zone" },
  {
    name: "leaves an unlabelled host to a trusted caller",
    host: { zone: "" },
    request,
    trustCaller: true,
    want: "unchecked no-zone",
  },
  {
    name: "is off for a null zone",
    host: null,
    request: { spec: { availability_zone: null } },
    want: "pass",
  },
  {
    name: "is off for an empty zone",
    host: null,
    request: { spec: { availability_zone: "" } },
    want: "pass",
  },
])("filter_correct_az $name", (row) => {
  expect(verdictOf("filter_correct_az", row)).toBe(row.want);
});

test("each dropped host is told its own zone", () => {
  const cloud = aCloud([aHypervisor("b", { zone: "az-b" }), aHypervisor("c", { zone: "az-c" })]);
  const { misses } = cloud.nova(aNovaRequest(["b", "c"], request)).explanation;
  expect(misses.map(({ findings }) => findings[0].text)).toEqual([
    "is in zone az-b, not az-a",
    "is in zone az-c, not az-a",
  ]);
});
