import type { LimesCommitment, Project } from "../../adapters/openstack/limes.ts";
import { whyUnsupported } from "../../core/domains/vms/reserved-vm.ts";
import { flavorGroupOf } from "../../core/domains/vms/slots.ts";
import { type Amounts, amountOf } from "../../core/ledger/amounts.ts";
import { GiB } from "../../core/quantity.ts";
import { compareText } from "../../core/text.ts";
import type { Flavor, Flavors } from "./flavors.ts";

export type Promised =
  | Readonly<{ kind: "instances"; count: number; flavor: Flavor }>
  /** The flavors go from the largest to the smallest. */
  | Readonly<{ kind: "group"; bytes: number; group: string; flavors: readonly Flavor[] }>
  | Readonly<{ kind: "bare"; size: Amounts }>;

export type Commitment = Promised &
  Readonly<{ uuid: string; project: Project; zone: string; startsAt: number; endsAt: number }>;

/** One that may promise something, though Berth cannot tell what. Its reservations are left alone. */
export type Skipped = Readonly<{ kind: "skipped"; uuid: string; reason: string; message: string }>;

export const maxSlots = 10_000;

const holding = ["confirmed", "guaranteed"];
const notHolding = ["planned", "pending", "expired", "superseded"];

/** Nothing for a commitment that promises no compute capacity. */
export function readCommitment(
  row: LimesCommitment,
  project: Project,
  flavors: Flavors,
): Commitment | Skipped | undefined {
  const { confirm_by, confirmed_at, expires_at, availability_zone: zone } = row;
  // Before Limes had a status, a commitment was confirmed once it had a time for that.
  const status = row.status ?? (confirmed_at ? "confirmed" : "pending");
  if (row.service_type !== "compute" || notHolding.includes(status)) return undefined;
  const uuid = row.uuid?.toLowerCase() || `id${row.id}`;
  const skip = (reason: string, why: string): Skipped => {
    return { kind: "skipped", uuid, reason, message: `commitment ${uuid}: ${why}` };
  };
  if (!/^[a-z\d][a-z\d-]{0,61}[a-z\d]$/.test(uuid)) return skip("invalid_uuid", "is no UUID");
  if (!holding.includes(status)) return skip("unknown_status", `has the status "${status}"`);
  if (!zone || zone === "any") return skip("no_zone", "names no zone");
  const seconds = [Math.max(confirm_by ?? 0, confirmed_at ?? 0), expires_at ?? 0];
  if (seconds.some((it) => it < 0 || it > 1e11)) return skip("invalid_time", "has no valid times");
  const promised = promisedBy(row, flavors);
  if (!("kind" in promised)) return skip(...promised);
  const [start = 0, end = 0] = seconds.map((it) => Math.floor(it) * 1000);
  const term = { startsAt: start || -Infinity, endsAt: end || Infinity };
  return { ...promised, ...term, uuid, project, zone };
}

type Doubt = readonly [reason: string, why: string];

function promisedBy(row: LimesCommitment, flavors: Flavors): Promised | Doubt {
  const { resource_name: name, amount, unit } = row;
  const tooMany: Doubt = ["too_many_slots", `needs more than ${maxSlots} slots`];
  if (name === "cores") return { kind: "bare", size: { cpu: amount } };
  if (name.startsWith("instances_")) {
    const wanted = name.slice("instances_".length);
    const flavor = flavors.get(wanted);
    if (!flavor) return ["unknown_flavor", `Nova has no flavor "${wanted}"`];
    return amount > maxSlots ? tooMany : { kind: "instances", count: amount, flavor };
  }
  const group = /^hw_version_(.+)_ram$/.exec(name)?.[1];
  if (name !== "ram" && !group) return ["invalid_resource_name", `"${name}" cannot be reserved`];
  const bytes = amount * (unit ? bytesIn(unit) : group ? GiB : 1);
  if (!Number.isSafeInteger(bytes)) return ["unit_mismatch", `${amount} ${unit} is no size`];
  if (!group) return { kind: "bare", size: { memory: bytes } };
  const members = flavorsIn(group, flavors);
  if (!members[0]) return ["unknown_flavor_group", `no flavor has quota:hw_version ${group}`];
  if (bytes > maxSlots * amountOf(members[0].size, "memory")) return tooMany;
  return { kind: "group", bytes, group, flavors: members };
}

/** `MiB`, or a multiple such as `4 GiB`. NaN for anything else. */
function bytesIn(unit: string): number {
  const match = /^(?:([1-9]\d*) )?(?:([KMGTPE])i)?B$/.exec(unit);
  if (!match) return Number.NaN;
  const [, times = 1, prefix] = match;
  return Number(times) * 1024 ** (prefix ? "KMGTPE".indexOf(prefix) + 1 : 0);
}

function flavorsIn(group: string, flavors: Flavors): Flavor[] {
  const by = (resource: string, a: Flavor, b: Flavor) =>
    amountOf(b.size, resource) - amountOf(a.size, resource);
  return [...flavors.values()]
    .filter((it) => flavorGroupOf(it) === group && amountOf(it.size, "memory") > 0)
    .filter((it) => !whyUnsupported(it.extraSpecs))
    .sort((a, b) => by("memory", a, b) || by("cpu", a, b) || compareText(a.name, b.name));
}
