import type { HostSummary } from "../../api/types.ts";
import { sharesOf } from "../../ui/meter.tsx";
import { type Condition, conditionOf } from "./survey.ts";

/** A host as a vessel: filled from below by its use, with what is held on top. Shares of 1. */
export type Tile = Readonly<{ condition: Condition | "without"; used: number; held: number }>;

export function tileOf(host: HostSummary, resource: string): Tile {
  const { capacity, used, held } = sharesOf(host, resource);
  const condition = conditionOf(host);
  if (capacity > 0) return { condition, used: used / capacity, held: held / capacity };
  return { condition: condition === "open" ? "without" : condition, used: 0, held: 0 };
}

/** Where each deeper shade of use begins. */
export const shadeSteps = [0, 0.5, 0.7, 0.85] as const;

/** A canvas cannot read the style sheet's colours by itself. */
export function readPalette(element: Element) {
  const style = getComputedStyle(element);
  const read = (name: string) => style.getPropertyValue(`--${name}`);
  return {
    shades: shadeSteps.map((_, at) => read(`use-${at + 1}`)),
    ...{ free: read("free"), held: read("held"), hatch: read("held-hatch") },
    ...{ short: read("short"), mark: read("muted"), surface: read("surface") },
  };
}
type Palette = ReturnType<typeof readPalette>;

/** Smaller tiles do without round corners and hatching, which nobody could see. */
const detailedSide = 14;

/** Draws a tile with its corner at the origin. */
export function paintTile(
  pen: CanvasRenderingContext2D,
  tile: Tile,
  side: number,
  palette: Palette,
) {
  const { condition } = tile;
  const fill = (colour: string, top: number, height: number) => {
    pen.fillStyle = colour;
    pen.fillRect(0, top, side, height);
  };
  const stroke = (colour: string, width: number, ...lines: (readonly number[])[]) => {
    pen.beginPath();
    for (const [fromX = 0, fromY = 0, toX = 0, toY = 0] of lines) {
      pen.moveTo(fromX * side, fromY * side);
      pen.lineTo(toX * side, toY * side);
    }
    pen.strokeStyle = colour;
    pen.lineWidth = width;
    pen.stroke();
  };
  const isDetailed = side >= detailedSide;
  const markWidth = isDetailed ? 1.75 : 1.25;
  pen.clearRect(0, 0, side, side);
  if (isDetailed) {
    pen.save();
    pen.beginPath();
    pen.roundRect(0, 0, side, side, side / 7);
    pen.clip();
  }
  if (condition === "open") {
    const used = Math.round(Math.min(tile.used, 1) * side);
    const held = tile.held > 0 ? Math.max(2, Math.round(tile.held * side)) : 0;
    const heldTop = Math.max(0, side - used - held);
    const shade = palette.shades[shadeSteps.findLastIndex((from) => tile.used >= from)];
    fill(palette.free, 0, side);
    fill(shade ?? palette.mark, side - used, used);
    if (held > 0) fill(palette.held, heldTop, held);
    if (held > 0 && isDetailed) hatch(pen, { side, top: heldTop, height: held }, palette.hatch);
  } else if (condition === "overfull") {
    fill(palette.short, 0, side);
    stroke(palette.surface, markWidth, [0.3, 0.3, 0.7, 0.7], [0.7, 0.3, 0.3, 0.7]);
  } else if (condition === "closed") {
    fill(palette.free, 0, side);
    stroke(palette.mark, markWidth, [0.25, 0.75, 0.75, 0.25]);
  } else {
    pen.strokeStyle = condition === "without" ? palette.free : palette.mark;
    pen.lineWidth = 1;
    pen.setLineDash(condition === "without" ? [] : [2, 2]);
    pen.strokeRect(0.5, 0.5, side - 1, side - 1);
    pen.setLineDash([]);
  }
  if (isDetailed) pen.restore();
}

type Strip = Readonly<{ side: number; top: number; height: number }>;

function hatch(pen: CanvasRenderingContext2D, { side, top, height }: Strip, colour: string) {
  pen.beginPath();
  for (let x = -height; x < side; x += 5) {
    pen.moveTo(x, top + height);
    pen.lineTo(x + height, top);
  }
  pen.strokeStyle = colour;
  pen.lineWidth = 1.25;
  pen.stroke();
}
