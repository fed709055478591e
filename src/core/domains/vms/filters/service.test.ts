import { describe, expect, test } from "vitest";
import { intent, stale, verdictOf, withCondition } from "../../../../../test/steps/trial.ts";
import { aHypervisor } from "../../../../../test/support/resources.ts";

const closed = "not-now closed";
const disabledService = { status: { traits: ["COMPUTE_NODE", "COMPUTE_STATUS_DISABLED"] } };
const inMaintenance = (maintenance) => ({ spec: { maintenance } });

describe.each(["filter_status_conditions", "filter_disabled", "filter_closed_hosts"])(
  "%s",
  (filter) => {
    test.each([
      ["Ready", "True", "pass"],
      ["Ready", "False", closed],
      ["Ready", "Unknown", closed],
      ["HypervisorDisabled", "False", "pass"],
      ["HypervisorDisabled", "True", closed],
      ["HypervisorDisabled", "Unknown", closed],
      ["Terminating", "False", "pass"],
      ["Terminating", "True", closed],
      ["Tainted", "True", "pass"],
    ])("with %s %s says %s", (type, status, want) => {
      expect(verdictOf(filter, { host: withCondition(type, status) })).toBe(want);
    });

    test("passes a host with no conditions", () => {
      expect(verdictOf(filter)).toBe("pass");
    });

    test("lets a rebuild stay on a closed host", () => {
      expect(
        verdictOf(filter, { host: withCondition("Ready", "False"), request: intent("rebuild") }),
      ).toBe("pass");
    });
  },
);

describe.each(["filter_maintenance", "filter_closed_hosts"])("%s", (filter) => {
  test.each([
    ["", "pass"],
    ["auto", "pass"],
    ["ha", "pass"],
    ["manual", closed],
    ["termination", closed],
  ])("in maintenance '%s' says %s", (mode, want) => {
    expect(verdictOf(filter, { host: inMaintenance(mode) })).toBe(want);
  });
});

test.each([
  ["filter_disabled", closed],
  ["filter_closed_hosts", closed],
  ["filter_status_conditions", "pass"],
  ["filter_maintenance", "pass"],
])("%s on a disabled service that has other traits too says %s", (filter, want) => {
  expect(verdictOf(filter, { host: disabledService })).toBe(want);
});

test("a host that is being deleted is closed", () => {
  const host = aHypervisor("a");
  const deleted = {
    ...host,
    metadata: { ...host.metadata, deletionTimestamp: "2030-01-01T00:00:00Z" },
  };
  expect(verdictOf("filter_closed_hosts", { host: null, others: [deleted] })).toBe(closed);
});

test("a host stays closed when its figures go stale", () => {
  const host = { ...stale, ...inMaintenance("manual") };
  expect(verdictOf("filter_closed_hosts", { host, trustCaller: true })).toBe(closed);
});
