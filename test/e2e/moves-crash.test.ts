import { afterAll, expect, test } from "vitest";
import { cleanUp, eventually } from "../support/berth.ts";
import { startMigratingDouble, startMoving } from "../support/moves.ts";

afterAll(cleanUp);

test("after kill -9 with a move in every state, each VM has moved exactly once", async () => {
  const double = await startMigratingDouble("a", "b");
  const aServer = (more = {}) => double.state.addServer(double.hosts.a, more);
  const stops = ["listed", "scheduled", "moved", "completed"].map((stage) => {
    const server = aServer();
    return { server, ...double.stopBefore(server, stage) };
  });
  // The call of one never arrives, the answer of one never leaves, and one awaits confirmation.
  const [unheard, unanswered, unconfirmed] = [aServer(), aServer(), aServer({ status: "SHUTOFF" })];
  const hung = new Set();
  double.intercept = (call) => {
    const id = /servers\/([^/]+)\/action/.exec(call.url.pathname)?.[1];
    const isConfirming = id === unconfirmed.id && "confirmResize" in call.body;
    if (id !== unheard.id && id !== unanswered.id && !isConfirming) return undefined;
    if (id === unanswered.id) double.migrations.route(`/servers/${id}/action`, call);
    hung.add(id);
    return new Promise(() => {});
  };
  const started = [...stops.map(({ server }) => server), unheard, unanswered, unconfirmed];
  const queued = aServer();
  const args = ["--max-moves", `${started.length}`, "--max-moves-per-host", "50"];
  const first = await startMoving(double, { args });
  for (const server of started) await first.deschedule(server);
  await Promise.all(stops.map(({ reached }) => reached));
  await eventually(() => hung.size === 3);
  await first.deschedule(queued);
  await first.says(queued, /waits for its turn/);
  await first.stop("SIGKILL");

  double.intercept = () => undefined;
  // Two end while Berth is down, and two once it is back.
  for (const { release } of stops.slice(1, 3)) release();
  const second = await startMoving(double, { args, data: first.data });
  await second.ended(unheard);
  for (const { release } of stops) release();
  for (const server of [...started, queued]) {
    expect(await second.ended(server)).toMatchObject({ newHost: "b", berth: { attempts: 1 } });
    expect(double.callsFor(server)).toHaveLength(1);
  }
  expect(unconfirmed.status).toBe("SHUTOFF");
  await second.holdsNothing();
});
