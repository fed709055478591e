import { describe, expect, test } from "vitest";
import { GiB, MiB } from "../../../../core/quantity.ts";
import { readHosts } from "./hosts-file.ts";
import { readWorkloads } from "./workloads-file.ts";

const hostsIn = (text) => readHosts({ file: "h.csv", text });
const vmsIn = (text, order?) => readWorkloads({ file: "w.csv", text }, order);
const utc = (text) => Date.parse(`${text}Z`) / 1000;

describe("a file as people save it", () => {
  test.each([
    { name: "plain", text: "id,cpu,memory\nä 1,2,1.5Gi\n" },
    { name: "a mark and CRLF", text: "\ufeffid,cpu,memory\r\nä 1,2,1536Mi\r\n" },
    { name: "CR alone", text: "id,cpu,memory\rä 1,2,1536Mi" },
    { name: "semicolons and decimal commas", text: "id;cpu;memory_gib\nä 1;2,0;1,5\n" },
    { name: "a decimal comma in quotes", text: 'id,cpu,memory\nä 1,2,"1,5Gi"\n' },
    { name: "tabs", text: "id\tcpu\tnote\tmemory\nä 1\t2\t\t1.5 GiB\n" },
    { name: "another case and order", text: "RAM (MB), vCPUs ,ID\n1536, 2 , ä 1\n" },
    { name: "Excel's hint", text: "sep=;\nid;cpu;memory\nä 1;2;1536Mi\n" },
    { name: "a title", text: 'Memory, "all" of it\n,,\n\nid,cpu,memory\nä 1,2,1.5Gi\n' },
    { name: "empty rows and columns", text: ",id,cpu,memory,\n,,,,\n\n,ä 1,2,1.5Gi,\n , ,\n" },
    { name: "grouped digits", text: "id;cpu;memory_kib\nä 1;2;1.572.864\n" },
    { name: "grouping that the file explains", text: "id;cpu;memory_mib\nä 1;2,0;1.536\n" },
    { name: "an exponent", text: "id,cpu,memory\nä 1,2,1.610612736E+09\n" },
  ])("$name", ({ text }) => {
    expect(vmsIn(text).vms).toMatchObject([{ id: "ä 1", size: { cpu: 2, memory: 1.5 * GiB } }]);
  });

  test("a column that is not read is named", () => {
    expect(vmsIn("id,cpu,memory,strat,owner\na,1,1Gi,5,me").warnings).toEqual([
      'w.csv:1: the column "strat" is ignored; did you mean "start"?',
      'w.csv:1: the column "owner" is ignored',
    ]);
  });

  test("a spreadsheet's day numbers get a warning", () => {
    const { warnings } = vmsIn("id,cpu,memory,start\na,1,1Gi,46083.25");
    expect(warnings).toEqual([expect.stringContaining("format the column as dates")]);
  });
});

describe("times", () => {
  const startOf = (text, order?) =>
    vmsIn(`id;cpu;memory;start\na;1;1Gi;${text}`, order).vms[0].start;

  test.each([
    "2026-03-14T17:30:00Z",
    "2026-03-14 17:30",
    "2026-03-14T19:30:00.000+02:00",
    "2026-03-14 12:30:00 -0500",
    "2026-03-14 17:30:00+00",
    "2026/3/14 17:30:00 UTC",
    "14.03.2026 17:30",
    "14/03/2026 17:30",
    "3/14/26 5:30 PM",
    "14-Mar-26 17:30",
    "March 14, 2026, 5:30:00 pm",
    "Sat, 14 Mar 2026 17:30:00 GMT",
  ])("%s", (text) => expect(startOf(text)).toBe(utc("2026-03-14T17:30")));

  test("midnight is 12 AM, or no time at all", () => {
    for (const text of ["2026-03-14", "3/14/2026 12:00 AM"]) {
      expect(startOf(text)).toBe(utc("2026-03-14T00:00"));
    }
  });

  test("day and month are told apart by another date, or by the option", () => {
    const { vms } = vmsIn("id,cpu,memory,start,end\na,1,1Gi,01/02/2026,13/02/2026");
    expect(vms[0].start).toBe(utc("2026-02-01T00:00"));
    expect(startOf("01/02/2026", "mdy")).toBe(utc("2026-01-02T00:00"));
  });

  test("VMs come by start and then by line, and one without a start is there first", () => {
    const { vms } = vmsIn(
      "id,cpu,memory,start,end\nc,1,1Gi,9,NULL\nb,1,1Gi,5,7\nd,1,1Gi,9\na,1,1Gi",
    );
    expect(vms.map(({ id, start, end }) => `${id} ${start} ${end}`)).toEqual([
      "a 5 Infinity",
      "b 5 7",
      "c 9 Infinity",
      "d 9 Infinity",
    ]);
  });
});

test("a host has equal cells, cells of their own sizes, or none", () => {
  const { hosts } = hostsIn(`name;cpu;memory;cells;cellCpu;cellMemory_mib;cpuOvercommit;resources
    a;8;4Gi;2;;;1,5;
    b;8;4Gi;;8|0;4096|0;;nvidia.com/gpu=2
    '=c;8;4Gi`);
  const half = { cpu: 4, memory: 2 * GiB };
  const uneven = [
    { cpu: 8, memory: 4096 * MiB },
    { cpu: 0, memory: 0 },
  ];
  expect(hosts).toMatchObject([
    { cells: [half, half], overcommit: { cpu: 1.5, memory: 1 } },
    { cells: uneven, size: { "nvidia.com/gpu": 2 } },
    { name: "=c", cells: [], overcommit: { cpu: 1, memory: 1 } },
  ]);
});

describe("a fault is told with its line and cause", () => {
  const header = "id,cpu,memory,start,end,cells,group,policy\n";

  test.each([
    ["a,1,16", ':2: memory: "16" is less than 1Mi; give a unit'],
    ["a,0.5,1Gi", ':2: cpu: "0.5" is not a whole number'],
    ["a,-1,1Gi", ':2: cpu: "-1" is negative'],
    ["a,0,1Gi", ":2: cpu and memory must be above 0"],
    ['a,"1,024",1Gi', ':2: cpu: "1,024" may be 1.024 or 1024'],
    ["a,1,1Gi,01/02/2026", "may have the day or the month first; give --date-order"],
    ["a,1,1Gi,2026-02-30", "is no date: it has day 30 of month 02"],
    ["a,1,1Gi,2026-02-03 25:00", "has no such time of day"],
    ["a,1,1Gi,yesterday", "is neither seconds nor a date"],
    ["a,1,1Gi,1772438400000000", ":2: start is too large for seconds"],
    ["a,1,1Gi,5,2026-02-03", ':2: end: "2026-02-03" is a date, among seconds'],
    ["a,1,1Gi,5,4", ":2: ends before it starts"],
    ["a,1,1Gi,,4", ":2: has an end, but no start"],
    ["a,3,1Gi,,,2", ":2: 2 cells do not divide"],
    ["a,1,1Gi,,,,g", ':2: the group "g" needs a policy'],
    ["a,1,1Gi,,,,g,apart", '"apart" is not one of affinity, anti-affinity'],
    ["a,1,1Gi,,,,g,affinity\nb,1,1Gi,,,,g,Anti Affinity", ':3: the group "g" has another rule'],
    ["a,1,1Gi\n\na,1,1Gi", ':4: the id "a" is on line 2 already'],
    ["a,1,1Gi\nTotal,1,1Gi", ':3: "Total" is a row of totals'],
    ["a,1,1Gi,,,,,,x", ":2: has 9 values, and the header 8"],
    ['a,1,1Gi\n"b,1,1Gi\nc,1,1Gi', ":3: a quote is not closed"],
    ['"a" b,1,1Gi', ":2: text follows a closing quote"],
    [",1,1Gi\n".repeat(12), "w.csv: 2 more rows have faults"],
    ["", ":1: no row follows the header"],
  ])("%j", (rows, message) => expect(() => vmsIn(header + rows)).toThrow(message));

  test.each([
    ["a,8,4Gi", "h.csv has no header row; start it with name,cpu,memory"],
    ["Fleet\nname,cpu\na,8", 'h.csv:2: the header lacks memory; it has "name", "cpu"'],
    ["name,cpu,memory,ram_gb\na,8,4Gi,4", '"memory" and "ram_gb" are both memory'],
    ["name\tcpu\tmemory_mib\na\t8\t4.096", "may be 4.096 or 4096"],
    ["name,cpu,memory,cells\na,7,4Gi,2", "7 CPUs do not make 2 equal cells"],
    ["name,cpu,memory,cellCpu\na,8,4Gi,4|4", "cellCpu lists 2 cells, and cellMemory 0"],
    ["name,cpu,memory,cpuOvercommit\na,8,4Gi,0.5", "is not a ratio from 1 to 1000"],
    ["name,cpu,memory,resources\na,8,4Gi,gpu", "is not a list such as"],
  ])("%j", (text, message) => expect(() => hostsIn(text)).toThrow(message));
});
