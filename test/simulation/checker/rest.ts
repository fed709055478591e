import { isDeepStrictEqual } from "node:util";
import type { World } from "../world/world.ts";
import {
  fits,
  inWords,
  isThere,
  owedOn,
  promisesIn,
  reasonOf,
  reservationsIn,
  type Size,
  sizeOfServer,
  sum,
  total,
} from "./books.ts";

// What must be so once faults have stopped, and Berth has had time.

/** A hold or a piece of work that is still open, and should not be for ever. */
export function looseEnd({ cloud, journal, store }: World): string | undefined {
  const requests = [...store.all("NodeMaintenance").values()];
  // After a failed drain, a request keeps its host while it waits for another turn.
  const hasFailed = ({ metadata }) => metadata.annotations?.["berth/failed-drains"];
  const holders = requests.filter((it) => reasonOf(it) !== "Pending" || hasFailed(it));
  const isHeld = (host: string) => holders.some((it) => it.spec.nodeName === host);
  for (const [key, { kind, host, workloadId, expiresAt }] of journal.holds) {
    // That of a VM which is gone runs out by itself.
    const isTenancy = () =>
      isThere(cloud.servers.get(workloadId)) || expiresAt > Date.now() - 10_000;
    if (!(kind === "closure" ? isHeld(host) : kind === "tenancy" && isTenancy()))
      return `${key} is held`;
  }
  for (const request of requests) {
    const { name, deletionTimestamp } = request.metadata;
    const isResting = ["Pending", "Ready", "DrainFailed"].includes(reasonOf(request));
    if (deletionTimestamp || !isResting) return `${name} is in ${reasonOf(request)}`;
  }
  for (const { metadata, status } of store.all("Descheduling").values()) {
    const phase = status?.berth.phase;
    if (!["Succeeded", "Failed", "Cancelled"].includes(phase))
      return `${metadata.name} is ${phase}`;
  }
  for (const { name, status } of cloud.hosts.values()) {
    if (status === "disabled" && !isHeld(name)) return `the service of ${name} is disabled`;
  }
  const unconfirmed = [...cloud.servers.values()].find((it) => it.status === "VERIFY_RESIZE");
  return unconfirmed && `the move of ${unconfirmed.id} is not confirmed`;
}

const sizeOf = ({ cpu = 0, memory = 0 }): Size => [cpu, memory / 2 ** 30];

/** The one ledger that answers has the cloud's figures and the journal's holds, and no others. */
export function checkLedger(world: World): void {
  const leaders = world.berth.schedulers.filter((it) => !it.problem);
  if (leaders.length !== 1) {
    world.fail("no service", `${leaders.length} servers answer`);
    return;
  }
  const [{ ledger }] = leaders;
  const inOrder = (holds) => new Set(JSON.parse(JSON.stringify([...holds])));
  if (!isDeepStrictEqual(inOrder(ledger.holds), inOrder(world.journal.holds.values()))) {
    world.fail("ledger astray", "its holds are not the journal's");
  }
  const slots = reservationsIn(world).filter((it) => it.isSlot);
  for (const host of promisesIn(world, () => false)) {
    const record = ledger.hosts.find((it) => it.name === host.name);
    const [used, held] = [sizeOf(record.used), sizeOf(record.held)];
    const reserved = total(slots.filter((it) => it.host === host.name).map((it) => it.size));
    const isRight =
      isDeepStrictEqual(used, total([...host.servers].map(sizeOfServer))) &&
      fits(held, reserved) &&
      fits(total(owedOn(host).values()), sum(used, held));
    if (!isRight)
      world.fail("ledger astray", `${host.name} has ${inWords(used)} used, ${inWords(held)} held`);
  }
}

/** Each reservation has been looked at, and no slot waits while a host plainly has room for it. */
export function checkReservations(world: World): void {
  const all = reservationsIn(world);
  const isOpen = ({ name }) => !world.journal.holds.has(`nova/closure/${name}`);
  const hosts = promisesIn(world, () => false).filter(isOpen);
  for (const { name, reason, size, zone, isSlot, host, targetHost } of all) {
    const isHoused = reason === "ReservationActive" && (!isSlot || host === targetHost);
    if (isHoused || (!isSlot && reason === "ZoneShort")) continue;
    const hasRoom = (it) => {
      const reserved = all.filter((slot) => slot.host === it.name).map((slot) => slot.size);
      return fits(total([size, ...reserved, ...[...it.servers].map(sizeOfServer)]), it.capacity);
    };
    const isZoneHeld = all.some((it) => !it.isSlot && it.zone === zone);
    const room = !isZoneHeld && hosts.find((it) => it.zone === zone && hasRoom(it));
    if (room || !["NoHostsFound", "HostClosed"].includes(reason)) {
      world.fail("reservation neglected", `${name} is ${reason}, with room on ${room?.name}`);
    }
  }
}

/** A VM that was in a slot, and is still on that host after a migration, has kept its place. */
export function checkTenancies(world: World, leftSlotOn: ReadonlyMap<string, string>): void {
  for (const [id, host] of leftSlotOn) {
    const server = world.cloud.servers.get(id);
    if (!isThere(server) || server.host.name !== host) continue;
    if (world.journal.holds.get(`nova/tenancy/${id}`)?.host === host) continue;
    world.fail("slot left behind", `${id} has stayed on ${host}, and is in its slot no more`);
  }
}
