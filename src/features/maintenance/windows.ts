import { type Window, weekdays } from "../../core/resources/maintenance-config.ts";

/** By the wall clock of the window's zone, so it follows daylight saving time. */
export function isOpen({ days = [...weekdays], start, end, timeZone }: Window, now: number) {
  const format = { weekday: "short", hour: "2-digit", minute: "2-digit" } as const;
  const parts = new Intl.DateTimeFormat("en-US", { ...format, hourCycle: "h23", timeZone })
    .formatToParts(now)
    .map(({ type, value }) => [type, value]);
  const { weekday, hour, minute } = Object.fromEntries(parts);
  const today = weekdays.indexOf(weekday);
  const opensOn = (day: number) => days.some((it) => it === weekdays.at(day));
  const time = `${hour}:${minute}`;
  if (start < end) return opensOn(today) && start <= time && time < end;
  return (opensOn(today) && start <= time) || (opensOn(today - 1) && time < end);
}

export function describeWindow({ days, start, end, timeZone }: Window): string {
  return `${days?.join(",") ?? "daily"} ${start}-${end} ${timeZone}`;
}
