import type { OpenStack } from "../../adapters/openstack/client.ts";
import { Limes, type Project } from "../../adapters/openstack/limes.ts";
import { Nova } from "../../adapters/openstack/nova.ts";
import { readTable } from "../../adapters/openstack/tables.ts";
import { OpenStackError } from "../../adapters/openstack/transport.ts";
import { messageOf } from "../../core/problems.ts";
import { mapFew } from "../../core/turns.ts";
import { type Commitment, readCommitment, type Skipped } from "./commitments.ts";
import { type Flavors, flavorsOf } from "./flavors.ts";

/** What Limes listed for one project, in a call that began `at` this time. */
export type Listing = Readonly<{ at: number; listed: readonly (Commitment | Skipped)[] }>;

export type Reading = Readonly<{
  /** By project, in the order in which the calls began. One that failed has none. */
  listings: ReadonlyMap<string, Listing>;
  failures: readonly string[];
}>;

type Parts = Readonly<{
  cloud: OpenStack;
  /** The projects that have reservations. They are asked about whatever Keystone says. */
  holders: readonly Project[];
  timeoutMs: number;
  signal: AbortSignal;
}>;

const callsAtOnce = 8;

/** Asks Limes about every project. One that fails costs only itself. Throws without the flavors. */
export async function readLimes({ cloud, holders, timeoutMs, signal }: Parts): Promise<Reading> {
  const failures: string[] = [];
  const flavors: Flavors = flavorsOf(await new Nova(cloud).flavors(signal));
  const known = await readTable("openstack_projects", { cloud, signal, deletedWithinMs: 0 }).catch(
    (error: unknown) => void failures.push(`the list of projects: ${messageOf(error)}`),
  );
  const projects = new Map(holders.map((it) => [it.id, it]));
  const holding = new Set(projects.keys());
  for (const { id, domain_id: domain } of known ?? []) if (domain) projects.set(id, { id, domain });

  const limes = new Limes(cloud);
  const answers = await mapFew(projects.values(), callsAtOnce, async (project) => {
    const at = Date.now();
    try {
      const rows = await limes.commitments(project, timeoutMs, signal);
      const listed = rows.flatMap((row) => readCommitment(row, project, flavors) ?? []);
      const distinct = [...new Map(listed.map((it) => [it.uuid, it])).values()];
      return [[project.id, { at, listed: distinct }] as const];
    } catch (error) {
      signal.throwIfAborted();
      // Limes does not know every project of Keystone's.
      const isUndiscovered = OpenStackError.has(error, 404) && !holding.has(project.id);
      if (!isUndiscovered) failures.push(`project ${project.id}: ${messageOf(error)}`);
      return [];
    }
  });
  return { listings: new Map(answers.flat()), failures };
}
