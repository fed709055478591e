import { readFileSync } from "node:fs";
import { release, type, version } from "node:os";
import { join } from "node:path";
import { KiB } from "../../core/quantity.ts";

/** Every key is always there, so that a fact which is gone can be taken out of the status. */
export type OperatingSystem = Readonly<Record<string, string | undefined>>;

export type LocalFacts = Readonly<{
  operatingSystem: OperatingSystem;
  defaultHugePageBytes: number | undefined;
}>;

function readIfThere(path: string): string | undefined {
  try {
    return readFileSync(path, "utf8").trim() || undefined;
  } catch {
    return undefined;
  }
}

/** Reads the `KEY="value"` lines of os-release. */
export function parseOsRelease(text: string): ReadonlyMap<string, string> {
  return new Map(
    [...text.matchAll(/^(\w+)=(["']?)(.*)\2$/gm)].map(([, key = "", , value = ""]) => [
      key,
      value.replace(/\\(.)/g, "$1"),
    ]),
  );
}

/**
 * What the machine that this runs on says of itself. A container shares its host's kernel, so only
 * os-release comes from under `root`. The kernel's command line is left out: it may hold secrets.
 */
export function readLocalFacts(root: string): LocalFacts {
  const os = parseOsRelease(
    readIfThere(join(root, "etc/os-release")) ??
      readIfThere(join(root, "usr/lib/os-release")) ??
      "",
  );
  const firmware = (name: string) => readIfThere(`/sys/class/dmi/id/${name}`);
  const [, hugePageKiB] =
    /^Hugepagesize:\s+(\d+) kB/m.exec(readIfThere("/proc/meminfo") ?? "") ?? [];
  return {
    operatingSystem: {
      version: os.get("VERSION_ID") ?? os.get("VERSION"),
      variantID: os.get("VARIANT_ID"),
      prettyVersion: os.get("PRETTY_NAME"),
      kernelName: type(),
      kernelRelease: release(),
      kernelVersion: version(),
      hardwareVendor: firmware("sys_vendor"),
      hardwareModel: firmware("product_name"),
      firmwareVendor: firmware("bios_vendor"),
      firmwareVersion: firmware("bios_version"),
    },
    defaultHugePageBytes: Number(hugePageKiB) * KiB || undefined,
  };
}
