import { useLayoutEffect, useRef } from "react";
import { useTheme } from "../../shell/theme.ts";
import type { Grid } from "./grid.ts";
import { paintTile, readPalette, type Tile } from "./tile.ts";

type Props<Item> = Readonly<{
  items: readonly Item[];
  grid: Grid;
  /** A new function has every tile drawn afresh. */
  tileOf(item: Item): Tile;
}>;

/** One canvas of tiles. Only those whose item has changed are drawn again. */
export function Tiles<Item>({ items, grid: { columns, pitch, side }, tileOf }: Props<Item>) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const drawn = useRef<Pick<Props<Item>, "items" | "tileOf"> & { look: string }>(undefined);
  const theme = useTheme();
  const width = (columns - 1) * pitch + side;
  const height = (Math.ceil(items.length / columns) - 1) * pitch + side;

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen) return;
    const scale = devicePixelRatio;
    const look = [theme, columns, pitch, items.length, scale].join();
    const last = drawn.current;
    const before = last?.look === look && last.tileOf === tileOf ? last.items : undefined;
    if (!before) {
      pen.canvas.width = Math.ceil(width * scale);
      pen.canvas.height = Math.ceil(height * scale);
    }
    const palette = readPalette(pen.canvas);
    const onPixel = (steps: number) => Math.round(steps * pitch * scale);
    for (const [at, item] of items.entries()) {
      if (before?.[at] === item) continue;
      pen.setTransform(
        scale,
        0,
        0,
        scale,
        onPixel(at % columns),
        onPixel(Math.floor(at / columns)),
      );
      paintTile(pen, tileOf(item), side, palette);
    }
    drawn.current = { look, items, tileOf };
  });

  return <canvas ref={canvas} style={{ width, height }} />;
}
