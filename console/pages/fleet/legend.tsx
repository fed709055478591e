import { shadeSteps, type Tile } from "./tile.ts";
import { Tiles } from "./tiles.tsx";

const marked = (condition: Tile["condition"]): Tile[] => [{ condition, used: 0, held: 0 }];

const samples: readonly (readonly [string, readonly Tile[]])[] = [
  [
    "Used, from little to most",
    shadeSteps.map((from) => ({ condition: "open", used: Math.max(0.3, from + 0.08), held: 0 })),
  ],
  ["Held", [{ condition: "open", used: 0, held: 1 }]],
  ["Free", marked("open")],
  ["Closed", marked("closed")],
  ["Stale", marked("stale")],
  ["Overfull", marked("overfull")],
];

const asItIs = (tile: Tile) => tile;

/** It is drawn by the map's own brush, so the two cannot differ. */
export function Legend() {
  return (
    <ul className="legend" aria-label="Legend">
      {samples.map(([name, tiles]) => (
        <li key={name}>
          <Tiles
            items={tiles}
            grid={{ columns: tiles.length, pitch: 16, side: 14 }}
            tileOf={asItIs}
          />
          {name}
        </li>
      ))}
    </ul>
  );
}
