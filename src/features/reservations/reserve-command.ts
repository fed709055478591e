import { randomBytes } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Command } from "commander";
import { RemoteStore } from "../../adapters/kubernetes/remote-store.ts";
import { hasReason } from "../../adapters/store/api-error.ts";
import { refOf, type Store } from "../../adapters/store/store.ts";
import { parseTypedDuration } from "../../core/duration.ts";
import { type Problem, parse, pathOf } from "../../core/problems.ts";
import { findCondition, timestampOf } from "../../core/resources/fields.ts";
import { type Resource, resource } from "../../core/resources/kind.ts";
import { reservationKind } from "../../core/resources/reservation.ts";
import { countOf } from "../../core/text.ts";
import { mapFew } from "../../core/turns.ts";
import {
  exitCodes,
  type Pair,
  pairs,
  Refusal,
  show,
  UsageError,
  wholeNumber,
} from "../../runtime/cli/command.ts";
import { type ClientOptions, clientCommand, connect } from "../../runtime/cli/connection.ts";
import { complain, type Line, showProgress, styled } from "../../runtime/cli/terminal.ts";
import { maxSlots } from "./commitments.ts";
import { active } from "./status.ts";
import { isPruned, PrunedField } from "./sync-writes.ts";

type Options = ClientOptions &
  Readonly<{ project: string }> &
  Partial<
    Record<"cpu" | "memory" | "flavor" | "zone" | "name" | "pipeline", string> &
      Record<"start" | "end" | "for", string> &
      Record<"anyHost" | "keep", boolean> &
      Record<"count", number> &
      Record<"resource" | "extraSpec", readonly Pair[]>
  >;

const nameLabel = "berth/reservation";
const patienceMs = 20_000;

export function reserveCommand(): Command {
  return clientCommand(
    "reserve",
    "keep room for a project; all of it, or none",
    "berth reserve --project shop --cpu 4 --memory 16Gi --count 2 --for 48h",
    "berth reserve --project shop --cpu 16 --zone az-a --any-host",
  )
    .requiredOption("--project <id>", "the owner")
    .option("--cpu <count>", "vCPUs of each slot")
    .option("--memory <quantity>", "of each slot, such as 16Gi")
    .option("--resource <name=amount>", "any other resource that hosts report", pairs)
    .option("--flavor <name>", "only for VMs of this flavor; a server with --cloud knows its size")
    .option("--extra-spec <key=value>", "of the flavor, in place of asking Nova", pairs)
    .option("--count <count>", "how many slots, each on one host (default: 1)", wholeNumber)
    .option("--zone <zone>", "availability zone")
    .option(
      "--any-host",
      "hold the amount in the zone as a whole, less all that the project runs there",
    )
    .option("--start <time>", "such as 2030-01-31T12:00:00Z (default: now)")
    .option("--end <time>", "(default: never)")
    .option("--for <duration>", "in place of --end, such as 48h or 30d")
    .option("--name <name>", "with --count, followed by -0, -1 and so on")
    .option("--pipeline <name>", "chooses the hosts")
    .option("--keep", "let what does not fit wait for room")
    .action(async (options: Options) => {
      const objects = objectsFor(options, Date.now());
      const store = new RemoteStore(connect(options));
      const items = await reserve(store, objects);
      const failed = items.filter((it) => !isFine(it));
      const isUndone = failed.length > 0 && !options.keep;
      if (isUndone) await remove(store, items);
      showProgress();
      show(options, { reserved: failed.length === 0, items }, () =>
        (isUndone ? failed.slice(0, 5) : items).map(lineFor),
      );
      if (failed.length === 0) return;
      const share = `${failed.length} of ${countOf(items.length, "reservation")} could not be held`;
      const hint = failed.every(lacksRoom) ? " With --keep they wait for room." : "";
      complain(isUndone ? `${share}, so none was kept.${hint}` : share);
      process.exitCode = exitCodes.refused;
    });
}

function objectsFor(options: Options, now: number): Resource[] {
  const { project, cpu, memory, flavor, zone, count = 1, anyHost, extraSpec, pipeline } = options;
  const amounts = { cpu, memory, ...Object.fromEntries(options.resource ?? []) };
  const isSized = Object.values(amounts).some(Boolean);
  if (anyHost && !(zone && isSized))
    throw new UsageError("--any-host needs --zone, and --cpu or --memory");
  if (anyHost && (flavor || extraSpec || pipeline || count > 1)) {
    throw new UsageError("--any-host takes no --flavor, --extra-spec, --pipeline or --count");
  }
  if (!anyHost && !(isSized ? cpu && memory : flavor))
    throw new UsageError("give --cpu and --memory, or --flavor");
  if (count > maxSlots) throw new UsageError(`--count must be at most ${maxSlots}`);
  if (!project) throw new UsageError("--project must not be empty");
  const berth = {
    scope: anyHost ? "zone" : "host",
    extraSpecs: extraSpec && Object.fromEntries(extraSpec),
    pipeline,
  };
  const spec = {
    type: "CommittedResourceReservation",
    schedulingDomain: "nova",
    availabilityZone: zone,
    resources: isSized ? amounts : undefined,
    startTime: options.start,
    endTime: endOf(options, now),
    committedResourceReservation: {
      projectID: project,
      resourceName: flavor,
      creator: "berth-reserve",
    },
    berth,
  };
  const stem = options.name ?? `reserve-${randomBytes(4).toString("hex")}`;
  const { apiVersion, kind } = reservationKind;
  return Array.from({ length: count }, (_, at) => {
    const metadata = {
      name: options.count ? `${stem}-${at}` : stem,
      labels: { [nameLabel]: stem },
    };
    return resource.parse({ apiVersion, kind, metadata, spec });
  });
}

function endOf({ start, end, for: duration }: Options, now: number): string | undefined {
  if (duration === undefined) return end;
  if (end) throw new UsageError("give --end or --for, not both");
  const ms = parseTypedDuration(duration);
  if (!ms || ms > 1e13)
    throw new UsageError(`--for must be a duration such as 90m, 48h or 30d, not "${duration}"`);
  return timestampOf((Date.parse(start ?? "") || now) + ms);
}

/** Creates them all, and gives them once the server has judged each. A failure leaves none. */
async function reserve(store: Store, objects: readonly Resource[]): Promise<Resource[]> {
  const made: Resource[] = [];
  try {
    await mapFew(objects, 4, async (object) => {
      const created = await store.create(reservationKind, object);
      showProgress(`creating: ${made.push(created)} of ${objects.length}`);
      if (isPruned(created)) throw new PrunedField();
    });
    showProgress("finding room");
    return await mapFew(objects, 4, (object) => judged(store, object));
  } catch (error) {
    await remove(store, made);
    if (!hasReason(error, "Invalid") || error.problems.length === 0) throw error;
    throw new Refusal(error.problems.map(atFlag));
  }
}

const readyOf = (object: Resource) =>
  findCondition(parse(reservationKind.schema, object).status, "Ready");

const isFine = (object: Resource) => [active, "NotStarted"].includes(readyOf(object)?.reason ?? "");

const lacksRoom = (object: Resource) =>
  ["NoHostsFound", "ZoneShort"].includes(readyOf(object)?.reason ?? "");

async function judged(store: Store, object: Resource): Promise<Resource> {
  for (const deadline = Date.now() + patienceMs; Date.now() < deadline; await sleep(50)) {
    const stored = await store.get(refOf(reservationKind, object));
    if (!stored) throw new Error(`${object.metadata.name} has been deleted`);
    if (readyOf(stored)) return stored;
  }
  throw new Error(
    "nothing was reserved: the server is not ready, or its reservations controller is off",
  );
}

function remove(store: Store, objects: readonly Resource[]) {
  return mapFew(objects, 4, (object) =>
    store.delete(refOf(reservationKind, object)).catch((error: unknown) => {
      if (!hasReason(error, "NotFound")) throw error;
    }),
  );
}

const flagsByField = new Map([
  ["startTime", "start"],
  ["endTime", "end"],
  ["name", "name"],
  ["labels", "name"],
]);

function atFlag(problem: Problem): string {
  const [, field = "", key] = pathOf(problem).map(String);
  const ofAmount = key === "cpu" || key === "memory" ? key : `resource ${key}`;
  const flag = field === "resources" && key ? ofAmount : flagsByField.get(field);
  return `${flag ? `--${flag}` : problem.path}: ${problem.message}`;
}

function lineFor(object: Resource): Line {
  const { metadata, spec, status } = parse(reservationKind.schema, object);
  const { reason, message } = readyOf(object) ?? {};
  const title = `reservation/${metadata.name} `;
  if (!isFine(object)) return [title, styled("red", "not held"), `: ${message}`];
  if (reason !== active)
    return [title, styled("yellow", "waits"), `: ${message}, and looks for room then`];
  const { held, used } = status?.berth?.summary ?? {};
  const where = status?.host ? `on ${status.host}` : `in zone ${spec.availabilityZone}`;
  const rest = [used !== "-" && `beside ${used} in use`, spec.endTime && `until ${spec.endTime}`];
  const what = [`${held === "-" ? "nothing" : held} ${where}`, ...rest].filter(Boolean).join(", ");
  return [title, styled("green", "holds"), ` ${what}`];
}
