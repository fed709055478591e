import { type Command, InvalidArgumentError, Option } from "commander";
import type { Address } from "../../adapters/libvirt/link.ts";
import { isLabelValue } from "../../core/domains/vms/writers.ts";
import { type Amounts, nothing, pageBytesOf, poolName } from "../../core/ledger/amounts.ts";
import { check, messageOf, quote } from "../../core/problems.ts";
import { MiB, parseQuantity } from "../../core/quantity.ts";
import { resourceSchema } from "../../core/resources/kind.ts";
import { splitCommas } from "../../core/text.ts";
import { UsageError } from "../../runtime/cli/command.ts";
import { type IdSet, idsIn, parseIdSet } from "./id-set.ts";
import type { HostSettings } from "./layout.ts";

/** The flags that `discover` and `agent` share. */
export type HostOptions = Address &
  Readonly<{
    name?: string;
    zone?: string;
    hostRoot?: string;
    reserve?: Amounts;
    dedicatedCpus?: IdSet;
    sharedCpus?: IdSet;
  }>;

/** An option that its `BERTH_` variable can set too, with errors in commander's terms. */
export function setting<T>(
  flags: string,
  help: string,
  parse?: (text: string, earlier: T | undefined) => T,
): Option {
  const option = new Option(flags, help);
  option.env(`BERTH_${option.name().toUpperCase().replaceAll("-", "_")}`);
  if (!parse) return option;
  return option.argParser((text, earlier: T | undefined) => {
    try {
      return parse(text, earlier);
    } catch (error) {
      throw new InvalidArgumentError(`It ${messageOf(error)}.`);
    }
  });
}

export function withHostOptions(command: Command): Command {
  for (const option of [
    setting("--socket <path>", "libvirt's socket, local or forwarded by ssh", filled).default(
      "/run/libvirt/libvirt-sock",
    ),
    setting("--uri <uri>", "the driver to open", filled).default("qemu:///system"),
    setting("--name <name>", "of the Hypervisor; by default, the host's name", parseName),
    setting("--zone <zone>", "the availability zone, unless the Hypervisor has one", parseZone),
    setting("--reserve <name=amount>", "kept for the host, as in cpu=2,memory=4Gi", parseReserve),
    setting("--dedicated-cpus <set>", "host CPUs for pinned guests, as in 4-15", parseIdSet),
    setting("--shared-cpus <set>", "host CPUs for other guests; by default, the rest", parseIdSet),
    setting(
      "--host-root <folder>",
      "in a container: where the host's etc/os-release is mounted",
      filled,
    ),
  ]) {
    command.addOption(option);
  }
  return command;
}

export function hostSettingsOf({ reserve, dedicatedCpus, sharedCpus }: HostOptions): HostSettings {
  const [twice] = idsIn((dedicatedCpus ?? 0n) & (sharedCpus ?? 0n));
  if (twice !== undefined) {
    throw new UsageError(`CPU ${twice} is in both --dedicated-cpus and --shared-cpus`);
  }
  return { reserved: reserve ?? nothing, dedicatedCpus, sharedCpus };
}

/** The name of the Hypervisor of a machine. */
export function hypervisorName(hostName: string): string {
  try {
    return parseName(hostName.toLowerCase());
  } catch {
    throw new Error(`the host's name ${quote(hostName)} cannot name a Hypervisor; give --name`);
  }
}

export function filled(text: string): string {
  if (!text) throw new Error("must not be empty");
  return text;
}

function parseName(name: string): string {
  const checked = check(resourceSchema({}).shape.metadata.shape.name, name);
  if (!checked.ok) throw new Error(checked.problems[0]?.message);
  return name;
}

function parseZone(zone: string): string {
  if (isLabelValue(zone)) return zone;
  throw new Error('must be up to 63 letters, digits, "-", "_" and ".", as a label is');
}

function parseReserve(text: string, earlier: Amounts = nothing): Amounts {
  const reserved = { ...earlier };
  for (const pair of splitCommas(text)) {
    const [, name = "", quantity = ""] = /^([^=]*)=(.*)$/.exec(pair) ?? [];
    const [pageBytes, amount] = [pageBytesOf(name), parseQuantity(quantity)];
    if (amount === undefined || !(pageBytes || name === "cpu" || name === "memory")) {
      throw new Error("must be amounts of cpu, memory or a page pool, as in cpu=2,memory=4Gi");
    }
    if (name !== "cpu" && amount > 0 && amount < MiB) {
      throw new Error(`gives ${name} only ${amount} bytes; add a unit, as in 4Gi`);
    }
    reserved[pageBytes ? poolName(pageBytes) : name] = amount;
  }
  return reserved;
}
