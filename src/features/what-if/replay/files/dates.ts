import { CellFault } from "./sheet.ts";

export type DateOrder = "dmy" | "mdy";

const months = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"];

const timeOfDay =
  /(?:,?\s+|T)(\d\d?):(\d\d)(?::(\d\d(?:[.,]\d+)?))?\s*(?:([ap])\.?m\.?)?\s*(?:Z|UTC|GMT)?\s*(?:([+-])(\d\d):?(\d\d)?)?(?: UTC)?$/i;
const weekday = /^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,?\s+/i;

const eitherWay = /^(\d\d?)[/-](\d\d?)[/-](\d{4}|\d\d)(?!\d)/;
const days = [
  /^(?<year>\d{4})[-/.](?<month>\d\d?)[-/.](?<day>\d\d?)$/,
  /^(?<day>\d\d?)\. ?(?<month>\d\d?)\. ?(?<year>\d{4}|\d\d)$/,
  /^(?<day>\d\d?)\.?[ -](?<month>[a-z]{3,9})\.?[ -](?<year>\d{4}|\d\d)$/i,
  /^(?<month>[a-z]{3,9})\.? (?<day>\d\d?),? (?<year>\d{4})$/i,
];

/** Which way round a file writes `01/02/2026`, if one of its dates shows that. */
export function dateOrderIn(cells: Iterable<string>): DateOrder | undefined {
  for (const cell of cells) {
    const [, first, second] = eitherWay.exec(cell) ?? [];
    if (Number(first) > 12) return "dmy";
    if (Number(second) > 12) return "mdy";
  }
  return undefined;
}

/** Seconds since 1970, or nothing for what is not spelled like a date. The default zone is UTC. */
export function readDate(text: string, order: DateOrder | undefined): number | undefined {
  const time = timeOfDay.exec(text);
  const parts = partsOf(text.slice(0, time?.index).replace(weekday, ""), order);
  if (!parts) return undefined;
  const { year = "", month = "", day = "" } = parts;
  const monthIndex = /\d/.test(month)
    ? Number(month) - 1
    : months.indexOf(month.slice(0, 3).toLowerCase());
  const date = new Date(Date.UTC(Number(year.padStart(4, "20")), monthIndex, Number(day)));
  if (date.getUTCMonth() !== monthIndex) {
    throw new CellFault(`is no date: it has day ${Number(day)} of month ${month}`);
  }
  return date.getTime() / 1000 + (time ? secondsOf(time) : 0);
}

function partsOf(text: string, order: DateOrder | undefined) {
  const [whole, first, second, year] = eitherWay.exec(text) ?? [];
  if (whole !== text) return days.map((pattern) => pattern.exec(text)?.groups).find(Boolean);
  if (!order && Number(first) !== Number(second)) {
    throw new CellFault("may have the day or the month first; give --date-order dmy or mdy");
  }
  return order === "mdy"
    ? { year, month: first, day: second }
    : { year, month: second, day: first };
}

function secondsOf(time: RegExpExecArray): number {
  const [, hour, minute, second = "0", half, sign, offsetHours = 0, offsetMinutes = 0] = time;
  const seconds = Number(second.replace(",", "."));
  if (Number(hour) > (half ? 12 : 24) || Number(minute) > 59 || seconds >= 61) {
    throw new CellFault("has no such time of day");
  }
  const hours = half ? (Number(hour) % 12) + (/p/i.test(half) ? 12 : 0) : Number(hour);
  const offset = (Number(offsetHours) * 60 + Number(offsetMinutes)) * (sign === "-" ? -1 : 1);
  return (hours * 60 + Number(minute) - offset) * 60 + seconds;
}
