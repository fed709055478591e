import type { LibvirtLink } from "../../adapters/libvirt/link.ts";
import { messageOf } from "../../core/problems.ts";
import type { Log } from "../../runtime/log.ts";
import { backoffMs, pause } from "../../runtime/timing.ts";
import { Alarm } from "./alarm.ts";
import { Heartbeat } from "./heartbeat.ts";
import { hypervisorName } from "./host-options.ts";
import type { HostSettings } from "./layout.ts";
import type { Finding } from "./patches.ts";
import { type AgentStore, Publisher } from "./publisher.ts";
import { gapsIn, hostNameOf, surveyDaemon } from "./survey.ts";

export type AgentSettings = HostSettings &
  Readonly<{
    /** By default, the name of the daemon's machine. */
    name?: string | undefined;
    zone?: string | undefined;
    hostRoot?: string | undefined;
    findNamespace(): Promise<string>;
    pollMs: number;
    heartbeatMs: number;
  }>;

export type AgentPorts = Readonly<{ link: LibvirtLink; store: AgentStore; log: Log }>;

const longestRetryMs = 5000;
/** Events come in bursts: one start gives two or three. */
const restMs = 100;

/**
 * Reads the whole host after each event, after a lost connection and at each poll, since some
 * changes give no event. It outlasts every failure, of libvirt and of the store.
 */
export class Agent {
  readonly #ports: AgentPorts;
  readonly #settings: AgentSettings;
  readonly #nextPass = new Alarm();
  readonly #nextBeat = new Alarm();
  readonly #troubles = new Map<string, string>();
  /** The heartbeat vouches for the stored status, so it waits while that is behind. */
  #isInStep = false;

  constructor(ports: AgentPorts, settings: AgentSettings) {
    this.#ports = ports;
    this.#settings = settings;
  }

  async run(signal: AbortSignal): Promise<void> {
    const { link, store, log } = this.#ports;
    link.onChange(() => this.#nextPass.ring());
    signal.addEventListener("abort", () => {
      link.close();
      this.#nextPass.ring();
      this.#nextBeat.ring();
    });
    const name = this.#settings.name ?? (await this.#askName(signal));
    if (name === undefined) return;
    log.info({ hypervisor: name }, "started");
    const { zone, findNamespace } = this.#settings;
    await Promise.all([
      this.#keepPublishing(new Publisher(store, { name, zone }, this.#settings), signal),
      this.#keepBeating(new Heartbeat(store, name, findNamespace), signal),
    ]);
  }

  async #askName(signal: AbortSignal): Promise<string | undefined> {
    for (let failures = 1; !signal.aborted; failures++) {
      try {
        return hypervisorName(await hostNameOf(await this.#ports.link.daemon()));
      } catch (error) {
        if (!signal.aborted) this.#note("discovery", messageOf(error));
        await pause(backoffMs(failures, longestRetryMs), signal);
      }
    }
    return undefined;
  }

  async #keepPublishing(publisher: Publisher, signal: AbortSignal): Promise<void> {
    const { pollMs } = this.#settings;
    let failures = 0;
    while (!signal.aborted) {
      const finding = await this.#look();
      // A call that the agent's own end has cut off says nothing about the host.
      if (signal.aborted) return;
      failures = (await this.#publish(publisher, finding, signal)) ? 0 : failures + 1;
      // A daemon that accepts and then breaks off rings the alarm, and must not hurry the retry.
      await pause(
        failures ? backoffMs(failures, Math.min(longestRetryMs, pollMs)) : restMs,
        signal,
      );
      if (!failures) await this.#nextPass.sleep(pollMs - restMs);
    }
  }

  async #look(): Promise<Finding> {
    try {
      const survey = await surveyDaemon(await this.#ports.link.daemon(), this.#settings.hostRoot);
      const gaps = gapsIn(survey).join("; ");
      if (gaps && gaps !== this.#troubles.get("gaps")) this.#ports.log.warn(gaps);
      this.#troubles.set("gaps", gaps);
      return { kind: "survey", survey };
    } catch (error) {
      return { kind: "failure", error };
    }
  }

  /** Says whether all is well. */
  async #publish(publisher: Publisher, finding: Finding, signal: AbortSignal): Promise<boolean> {
    if (finding.kind === "failure") this.#note("discovery", messageOf(finding.error));
    try {
      const { condition, wrote } = await publisher.publish(finding);
      const isHealthy = condition.status === "True";
      this.#note("discovery", isHealthy ? undefined : condition.message);
      this.#note("reporting", undefined);
      if (wrote && isHealthy && finding.kind === "survey") {
        this.#ports.log.info({ instances: finding.survey.guests.length }, "reported");
      }
      if (!this.#isInStep) this.#nextBeat.ring();
      this.#isInStep = true;
      return isHealthy;
    } catch (error) {
      this.#isInStep = false;
      if (!signal.aborted) this.#note("reporting", messageOf(error));
      return false;
    }
  }

  async #keepBeating(heartbeat: Heartbeat, signal: AbortSignal): Promise<void> {
    const { heartbeatMs } = this.#settings;
    let failures = 0;
    for (;;) {
      await this.#nextBeat.sleep(failures ? backoffMs(failures, heartbeatMs) : heartbeatMs);
      if (signal.aborted) return;
      if (!this.#isInStep) continue;
      try {
        await heartbeat.renew();
        failures = 0;
        this.#note("heartbeat", undefined);
      } catch (error) {
        if (signal.aborted) return;
        failures++;
        this.#note("heartbeat", messageOf(error));
      }
    }
  }

  /** Logs a trouble when it starts, changes or ends, and not at each retry. */
  #note(what: "discovery" | "reporting" | "heartbeat", cause: string | undefined): void {
    if (cause === this.#troubles.get(what)) return;
    if (cause === undefined) {
      this.#troubles.delete(what);
      this.#ports.log.info(`${what} works again`);
    } else {
      this.#troubles.set(what, cause);
      this.#ports.log.warn({ cause }, `${what} failed; will try again`);
    }
  }
}
