import { expect, test } from "vitest";
import { isOpen } from "./windows.ts";

const night = { days: ["Sun"], start: "22:00", end: "06:00", timeZone: "Europe/Berlin" };
const office = { start: "09:00", end: "17:00", timeZone: "Asia/Kolkata" };

test.each([
  [night, "2030-01-06T20:59:59Z", false],
  [night, "2030-01-06T21:00:00Z", true],
  [night, "2030-01-06T23:00:00Z", true],
  [night, "2030-01-07T04:59:59Z", true],
  [night, "2030-01-07T05:00:00Z", false],
  [night, "2030-01-06T04:00:00Z", false],
  [night, "2030-01-07T22:00:00Z", false],
  // Summer time.
  [night, "2030-07-07T20:00:00Z", true],
  [night, "2030-07-08T04:00:00Z", false],
  [office, "2030-01-02T03:29:00Z", false],
  [office, "2030-01-02T03:30:00Z", true],
  [office, "2030-01-02T11:30:00Z", false],
  [{ ...night, end: "22:00" }, "2030-01-07T20:59:00Z", true],
])("%j at %s is open: %s", (window, time, want) => {
  expect(isOpen(window, Date.parse(time))).toBe(want);
});
