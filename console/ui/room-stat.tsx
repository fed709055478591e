import { amount, percent, resourceName } from "./format.ts";
import { type Room, RoomBar, RoomKeys, sharesOf } from "./meter.tsx";
import { Stat } from "./page.tsx";

export function RoomStat({ room, resource }: Readonly<{ room: Room; resource: string }>) {
  const { capacity, used } = sharesOf(room, resource);
  const note = `of ${amount(resource, capacity)}`;
  return (
    <Stat label={resourceName(resource)} value={percent(used, capacity)} note={note}>
      <RoomBar room={room} resource={resource} />
      <RoomKeys room={room} resource={resource} />
    </Stat>
  );
}
