import { takeOverGlobals } from "./machine/globals.ts";
import { keepChronicle } from "./story/chronicle.ts";
import { tellStory } from "./story/story.ts";
import { cloudConnection } from "./world/connections.ts";
import { World } from "./world/world.ts";

/** Far more than any run needs. Without it, a loop that lets no time pass would never end. */
const mostSteps = 500_000;

type Options = Readonly<{
  onLine?: (line: string) => void;
  /** The happenings to tell of, in place of those that the seed picks. */
  only?: readonly string[];
}>;

/** One run, which follows from its seed alone. Only one can be under way in a process. */
export async function simulate(seed: number, { onLine, only }: Options = {}) {
  const world = new World(seed, onLine);
  const { checker, clock, plan, trace } = world;
  const onRejection = (error) => world.fail("server error", error?.stack ?? String(error));
  const others = process.listeners("unhandledRejection");
  process.removeAllListeners("unhandledRejection").on("unhandledRejection", onRejection);
  const restore = takeOverGlobals({
    clock,
    seed,
    workMs: plan.workMs,
    send: cloudConnection(world),
  });
  let [steps, isOver] = [0, false];
  try {
    const { settings, ...rest } = plan;
    const { novaPipeline, maxMoves, maxMovesPerHost } = settings;
    trace.tell(() => JSON.stringify({ ...rest, novaPipeline, maxMoves, maxMovesPerHost }));
    keepChronicle(world);
    void tellStory(world, only)
      .then(() => checker.awaitRest())
      .then(() => (isOver = true));
    await clock.run(() => {
      checker.check();
      if (++steps > mostSteps) world.fail("no rest", `it has taken ${mostSteps} steps`);
      return !isOver && !world.violation;
    });
  } finally {
    restore();
    process.off("unhandledRejection", onRejection);
    for (const listener of others) process.on("unhandledRejection", listener);
  }
  return { violation: world.violation, counts: trace.counts, steps, virtualMs: clock.now };
}
