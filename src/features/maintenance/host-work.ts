import { spawn } from "node:child_process";
import { once } from "node:events";
import { formatDuration } from "../../core/duration.ts";
import { messageOf } from "../../core/problems.ts";
import { pause } from "../../runtime/timing.ts";
import type { DrainClient } from "./drain-client.ts";

export type Work = Readonly<{
  command: string;
  /** How long the host may take to come back. */
  returnMs: number;
  /** The file descriptor for the command's output. */
  output: 1 | 2;
}>;

type Setting = Readonly<{ client: DrainClient; say(text: string): void; signal: AbortSignal }>;

const pollMs = 1000;

/** Runs the command for an empty host, and waits until the host is back. It gives what failed. */
export async function workOn(host: string, work: Work, setting: Setting) {
  setting.say("running the command");
  // In a variable, so that no host's name is ever read by the shell.
  const env = { ...process.env, BERTH_HOST: host };
  const child = spawn(work.command, { shell: true, env, stdio: ["ignore", work.output, 2] });
  const [code, killer] = await once(child, "close").catch((error) => [null, messageOf(error)]);
  if (code !== 0)
    return `the command ${code === null ? `was ended by ${killer}` : `exited with ${code}`}`;
  return awaitReturn(host, work.returnMs, setting);
}

/** Nova shows a dead service as up for a minute, so only a new heartbeat proves that it is back. */
async function awaitReturn(host: string, returnMs: number, { client, say, signal }: Setting) {
  const deadline = Date.now() + returnMs;
  let firstSeen: Readonly<{ heartbeat?: string | undefined }> | undefined;
  const obstacle = async () => {
    const health = await client.health(host);
    firstSeen ??= health;
    const isSilent = health.heartbeat !== undefined && health.heartbeat === firstSeen.heartbeat;
    return health.problem ?? (isSilent ? "its compute service has not reported yet" : undefined);
  };
  for (;;) {
    const why = await obstacle().catch(messageOf);
    if (why === undefined) return undefined;
    if (signal.aborted) return why;
    if (Date.now() >= deadline) return `it is not back after ${formatDuration(returnMs)}: ${why}`;
    say(`waiting: ${why}`);
    await pause(pollMs, signal);
  }
}
