import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { runs } from "../../../test/property/runs.ts";
import {
  aCell,
  aDomain,
  capabilitiesWith,
  domainCapabilities,
  entityBomb,
  twoCells,
} from "../../../test/support/libvirt-xml.ts";
import { readCapabilities } from "./capabilities.ts";
import { readDomainCapabilities } from "./domain-capabilities.ts";
import { readGuest } from "./guest.ts";
import { idsIn, parseIdSet } from "./id-set.ts";
import { parseOsRelease } from "./operating-system.ts";
import { parseSize } from "./values.ts";
import { BadXml } from "./xml.ts";

describe("a set", () => {
  test.each([
    ["4-7,^5", [4, 6, 7]],
    ["^5,4-7", [4, 5, 6, 7]],
    [" 0 , 16383", [0, 16_383]],
  ])("%s", (text, ids) => expect(idsIn(parseIdSet(text))).toEqual(ids));

  test.each(["", "1,,2", "3-1", "-1", "1-", "0x1", "1.5", "0-99999999999"])(
    "refuses %j",
    (text) => {
      expect(() => parseIdSet(text)).toThrow(/^must /);
    },
  );

  test("agrees with a plain model", () => {
    const part = fc.tuple(fc.boolean(), fc.nat(200), fc.nat(9));
    const property = fc.property(fc.array(part, { minLength: 1 }), (parts) => {
      const model = new Set();
      for (const [without, first, more] of parts) {
        for (let id = first; id <= first + more; id++) model[without ? "delete" : "add"](id);
      }
      const text = parts.map(
        ([without, first, more]) =>
          `${without ? "^" : ""}${first}${more ? `-${first + more}` : ""}`,
      );
      expect(idsIn(parseIdSet(text.join()))).toEqual([...model].sort((a, b) => a - b));
    });
    fc.assert(property, runs(1000));
  });

  test("reads any text, or says what it must be", () => {
    const property = fc.property(fc.string({ unit: fc.constantFrom(..."0189,-^ e") }), (text) => {
      try {
        parseIdSet(text);
      } catch (error) {
        expect(error.message).toMatch(/^must /);
      }
    });
    fc.assert(property, runs(2000));
  });
});

describe("a size", () => {
  const units = [
    ...["b", "byte", "bytes"].map((unit) => [unit, 1n]),
    ...[..."KMGTPE"].flatMap((prefix, at) => [
      [prefix, 1024n ** BigInt(at + 1)],
      [`${prefix}iB`, 1024n ** BigInt(at + 1)],
      [`${prefix}B`, 1000n ** BigInt(at + 1)],
    ]),
  ];

  test("is exact in every unit and letter case, rounded up to KiB, or too large", () => {
    const amount = fc.oneof(fc.bigInt(0n, 2000n), fc.bigInt(0n, 2n ** 52n));
    const property = fc.property(
      amount,
      fc.constantFrom(...units),
      fc.boolean(),
      (count, [unit, bytes], isLower) => {
        const read = () => parseSize(`${count}`, isLower ? unit.toLowerCase() : unit.toUpperCase());
        if (count * bytes > 2n ** 50n) expect(read).toThrow("at most 1 PiB");
        else expect(BigInt(read())).toBe(((count * bytes + 1023n) / 1024n) * 1024n);
      },
    );
    fc.assert(property, runs(2000));
  });

  test("is in KiB without a unit", () => expect(parseSize("007")).toBe(7168));
});

describe("XML", () => {
  const plain = aDomain(1);
  test.each([
    [
      "cut short",
      plain.slice(0, -20),
      /^vm.xml: is not complete, well-formed XML: .*\(line \d+\)$/,
    ],
    ["empty", "", "not complete, well-formed XML"],
    ["JSON", '{"domain": 1}', "not complete, well-formed XML"],
    ["foreign", "<html/>", "expected libvirt's <domain>, not <html>"],
    ["an entity bomb", entityBomb, "uses the entity &e12;"],
    [
      "an external entity",
      '<!DOCTYPE domain [<!ENTITY x SYSTEM "other.xml">]><domain><name>&x;</name></domain>',
      "uses the entity &x;",
    ],
    ["bottomless", "<domain>".repeat(400_000), "nests too deeply"],
    ["huge", plain + " ".repeat(2 ** 22), "over the limit of 4 MiB"],
    ["without memory", plain.replace(/<memory.*/, ""), "vm.xml: domain/memory: is required"],
    ["in no unit", plain.replace("MiB", "pages"), 'domain/memory: has the unknown unit "pages"'],
    [
      "with a bad set",
      aDomain(1, { vcpu: "<vcpu cpuset='a'>1</vcpu>" }),
      "domain/vcpu/@cpuset: must",
    ],
    ["with endless vCPUs", aDomain(1, { vcpu: "<vcpu>4000000000</vcpu>" }), "up to 16384"],
  ])("that is %s gets a clear error", (_, text, message) => {
    expect(() => readGuest({ source: "vm.xml", text })).toThrow(message);
  });

  test("may use XML's own entities, comments and CDATA", () => {
    const text = plain.replace("vm-1", "a&amp;&#98;<!-- -->c<![CDATA[<]]>");
    expect(readGuest({ source: "", text }).name).toBe("a&bc<");
  });

  test("may not list a cell twice", () => {
    const text = capabilitiesWith(aCell(1), aCell(1));
    expect(() => readCapabilities({ source: "", text })).toThrow("two cells have the same id");
  });

  const rich = aDomain(1, {
    vcpu: "<vcpu cpuset='0-3' current='2'>4</vcpu>",
    more: `<cputune><vcpupin vcpu='1' cpuset='4'/></cputune>
      <numatune><memnode cellid='0' nodeset='1'/></numatune>
      <memoryBacking><hugepages><page size='2' unit='M' nodeset='0'/></hugepages></memoryBacking>
      <cpu><numa><cell id='0' memory='64' unit='MiB'/></numa></cpu>`,
    devices: "<memory><target><size>1024</size><node>0</node></target></memory>",
  });

  test.each([
    ["a domain", readGuest, rich],
    ["capabilities", readCapabilities, twoCells],
    ["domain capabilities", readDomainCapabilities, domainCapabilities],
  ])("of %s, with any word changed, gives whole numbers or a clear error", (_, read, original) => {
    const odd = fc.constantFrom(
      "",
      "0",
      "-1",
      "1e9",
      "NaN",
      "9".repeat(40),
      "constructor",
      "<",
      "&",
    );
    const changes = fc.array(fc.tuple(fc.nat(), fc.oneof(odd, fc.string())), { maxLength: 2 });
    const property = fc.property(changes, (edits) => {
      const words = original.split(/\b/);
      for (const [at, word] of edits) words[at % words.length] = word;
      let result;
      try {
        result = read({ source: "", text: words.join("") });
      } catch (error) {
        return void expect(error).toBeInstanceOf(BadXml);
      }
      JSON.stringify(result, (_key, value) => {
        if (typeof value === "number") expect(Number.isSafeInteger(value) && value >= 0).toBe(true);
        return value instanceof Map ? [...value] : typeof value === "bigint" ? "" : value;
      });
    });
    fc.assert(property, runs(3000));
  });
});

test("domain capabilities are sorted and unique, and only what is supported", () => {
  expect(readDomainCapabilities({ source: "", text: domainCapabilities })).toEqual({
    arch: "x86_64",
    hypervisorType: "kvm",
    supportedCpuModes: [
      "mode/custom",
      "mode/host-passthrough",
      "mode/host-passthrough/off",
      "mode/host-passthrough/on",
    ],
    supportedDevices: ["disk", "disk/virtio", "video", "video/none"],
    supportedFeatures: ["vmcoreinfo"],
  });
});

test("os-release is read with and without quotes", () => {
  const text = '# a comment\nID=debian\nPRETTY_NAME="A \\"B\\" 12"\nVARIANT_ID=\'c\'\n';
  expect(Object.fromEntries(parseOsRelease(text))).toEqual({
    ID: "debian",
    PRETTY_NAME: 'A "B" 12',
    VARIANT_ID: "c",
  });
});
