import { setTimeout as sleep } from "node:timers/promises";
import type { Page } from "playwright-core";

const sceneMs = 4000;

const record = `{
  const gaps = (window.frameGaps = []);
  let last;
  const onFrame = (now) => {
    if (last) gaps.push(now - last);
    last = now;
    if (window.frameGaps === gaps) requestAnimationFrame(onFrame);
  };
  requestAnimationFrame(onFrame);
}`;

/** What a user does on the fleet page, one step at a time. */
export const scenes = new Map<string, (page: Page, step: number) => Promise<unknown>>([
  ["Watching", () => sleep(200)],
  ["Pointing", (page, step) => page.mouse.move(300 + ((step * 13) % 1000), 380 + (step % 40))],
  ["Scrolling", (page, step) => page.mouse.wheel(0, step % 20 < 10 ? 60 : -60)],
  [
    "Arrow keys",
    async (page, step) => {
      if (step === 0) await page.getByRole("listbox").first().focus();
      await page.keyboard.press("ArrowRight");
      await sleep(30);
    },
  ],
  [
    "Searching",
    async (page, step) => {
      await page.getByRole("searchbox").fill(["node01", "", "node0", ""][step % 4] ?? "");
      await sleep(500);
    },
  ],
]);

/** The time from each frame to the next while a scene plays, and the page's CPU time for it. */
export async function watchScene(page: Page, play: (page: Page, step: number) => Promise<unknown>) {
  const session = await page.context().newCDPSession(page);
  await session.send("Performance.enable", { timeDomain: "threadTicks" });
  await page.evaluate(record);
  const end = performance.now() + sceneMs;
  for (let step = 0; performance.now() < end; step++) await play(page, step);
  const gapsMs = await page.evaluate<number[]>(
    "{ const gaps = window.frameGaps; window.frameGaps = null; gaps }",
  );
  const { metrics } = await session.send("Performance.getMetrics");
  await session.detach();
  const busySeconds = metrics.find(({ name }) => name === "TaskDuration")?.value ?? Number.NaN;
  return { gapsMs, cpuMsPerFrame: (1000 * busySeconds) / gapsMs.length };
}
