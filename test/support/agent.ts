import { findCondition } from "../../src/core/resources/fields.ts";
import { type clientOf, eventually, launch, program } from "./berth.ts";

export const hypervisorPath = (name: string) => `/apis/kvm.cloud.sap/v1/hypervisors/${name}`;

export const connectionOf = (status: object) => findCondition(status, "LibVirtConnection");

/** A real `berth agent`, which has reported once. It does not poll unless `args` say so. */
export async function startAgent(
  server: ReturnType<typeof clientOf>,
  { socket = "", name = "node-1", args = [] as string[], env = {} },
) {
  const flags = ["--server", server.url, "--socket", socket, "--name", name];
  const command = [program, "agent", ...flags, "--poll-seconds", "3600", ...args];
  const agent = launch(process.execPath, command, { env });
  await agent.lineMatching(/"msg":"reported"/);
  const status = async () => (await server.get(hypervisorPath(name))).status;
  /** Waits until the status passes a check, and gives it. */
  const until = (check: (status: Awaited<ReturnType<typeof server.get>>) => boolean) =>
    eventually(async () => {
      const now = await status();
      return check(now) && now;
    });
  return {
    ...{ ...agent, status, until },
    untilConnection: (wanted: string) => until((it) => connectionOf(it)?.status === wanted),
  };
}
