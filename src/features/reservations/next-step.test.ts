import { expect, test } from "vitest";
import { absentees } from "./next-step.ts";

test("a VM that Cortex has booked keeps its place while it runs, or may still come", () => {
  const booked = (minutesAgo) => ({
    creationTimestamp: new Date(-minutesAgo * 60_000).toISOString(),
  });
  const allocations = {
    running: booked(99),
    left: booked(1),
    coming: booked(14),
    late: booked(16),
  };
  const reservation = {
    spec: { committedResourceReservation: { allocations } },
    status: { committedResourceReservation: { allocations: { running: "a", left: "a" } } },
  };
  expect(absentees(reservation, new Map([["running", undefined]]), 0)).toEqual(["left", "late"]);
});
