import type { MoveProgress, NodeMaintenance } from "../../api/types.ts";
import { Badge, type Tone } from "../../ui/badge.tsx";
import { countOf, sentence } from "../../ui/format.ts";
import { HostLink } from "../../ui/links.tsx";
import { Bar } from "../../ui/meter.tsx";
import { type Column, Table } from "../../ui/table.tsx";
import { Time } from "../../ui/time.tsx";
import { Blockers } from "./blockers.tsx";
import { EndButton } from "./end-button.tsx";
import { moverName, Unchecked } from "./planned-moves.tsx";
import { standingOf } from "./requests.ts";

/** In the order in which they are listed. */
const moveStates = {
  failed: ["Failed", "bad"],
  moving: ["Moving", "busy"],
  held: ["Room held", "wait"],
  done: ["Moved", "good"],
} as const satisfies Record<MoveProgress["state"], readonly [string, Tone]>;
const rankOf = ({ state }: MoveProgress) => Object.keys(moveStates).indexOf(state);

const moveColumns: Column<MoveProgress>[] = [
  { title: "Workload", cell: moverName },
  { title: "To", cell: ({ to }) => <HostLink name={to} /> },
  {
    title: "State",
    cell: ({ state }) => <Badge tone={moveStates[state][1]}>{moveStates[state][0]}</Badge>,
  },
];

export function RequestCard({ request }: Readonly<{ request: NodeMaintenance }>) {
  const { metadata, spec, status } = request;
  const { moves = [], blockers = [], unchecked = [] } = status?.berth ?? {};
  const { stage, tone, message, isEmpty } = standingOf(request);
  const counted = (wanted: MoveProgress["state"]) =>
    moves.filter(({ state }) => state === wanted).length;
  const { evictionPods = 0, drainProgress = 0 } = status?.drain ?? {};
  return (
    <article className="card stack" aria-label={spec.nodeName}>
      <div className="heading">
        <div>
          <div className="row">
            <h3>{spec.nodeName}</h3>
            <Badge tone={tone}>{stage}</Badge>
          </div>
          <p className="muted">
            {spec.berth?.reason && `${spec.berth.reason} · `}
            {spec.requestorID} · <Time of={metadata.creationTimestamp} />
          </p>
        </div>
        <EndButton request={request} />
      </div>
      {moves.length > 0 && (
        <div className="meter">
          <Bar
            parts={[
              ["used", counted("done")],
              ["held", counted("moving")],
              ["short", counted("failed")],
            ]}
            total={moves.length}
          />
          <span className="keys">
            {counted("done")} of {countOf(moves.length, "move")} done
          </span>
        </div>
      )}
      {evictionPods > 0 && (
        <div className="meter">
          <Bar parts={[["used", drainProgress]]} total={100} />
          <span className="keys">
            {drainProgress}% of {countOf(evictionPods, "pod")} evicted
          </span>
        </div>
      )}
      {isEmpty ? (
        <p>It is empty and closed, so the work on it can begin.</p>
      ) : (
        message && <p>{sentence(message)}</p>
      )}
      <Blockers label="In the way" blockers={blockers} />
      {!isEmpty && moves.length > 0 && (
        <Table
          label={`Moves from ${spec.nodeName}`}
          columns={moveColumns}
          rows={moves.toSorted((a, b) => rankOf(a) - rankOf(b))}
          keyOf={moverName}
          limit={6}
        />
      )}
      {!isEmpty && <Unchecked gaps={unchecked} />}
    </article>
  );
}
