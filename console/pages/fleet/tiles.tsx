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
  const scale = devicePixelRatio;
  const onPixel = (steps: number) => Math.round(steps * pitch * scale);
  // In the screen's own pixels: a canvas that has to be stretched is blurred, and slow to scroll.
  const width = onPixel(columns - 1) + Math.ceil(side * scale);
  const height = onPixel(Math.ceil(items.length / columns) - 1) + Math.ceil(side * scale);

  useLayoutEffect(() => {
    const pen = canvas.current?.getContext("2d");
    if (!pen) return;
    const look = [theme, columns, pitch, items.length, scale].join();
    const last = drawn.current;
    const before = last?.look === look && last.tileOf === tileOf ? last.items : undefined;
    if (!before) {
      pen.canvas.width = width;
      pen.canvas.height = height;
    }
    const palette = readPalette(pen.canvas);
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

  return <canvas ref={canvas} style={{ width: width / scale, height: height / scale }} />;
}
