import { randomUUID } from "node:crypto";
import { eventually } from "./berth.ts";

export const reservations = "/apis/cortex.cloud/v1alpha1/reservations";

const nowSeconds = () => Math.floor(Date.now() / 1000);

/** Limes' list of a project's commitments, as its API document describes it. */
export class LimesDouble {
  /** By project, for those that it has discovered. */
  projects = new Map();
  /** By project: gives a reply in place of the real one. */
  faults = new Map();
  /** The projects that it was asked about, in order. */
  asked = [];
  #serial = 0;

  discover(project, domain = "default") {
    if (!this.projects.has(project)) this.projects.set(project, { domain, commitments: [] });
    return this.projects.get(project);
  }

  commit(project, resource_name, amount, more = {}) {
    const commitment = {
      ...{ id: ++this.#serial, uuid: randomUUID(), service_type: "compute", resource_name, amount },
      ...{ availability_zone: "nova", duration: "1 year", status: "confirmed" },
      ...{ created_at: nowSeconds() - 60, confirmed_at: nowSeconds() - 60 },
      ...{ expires_at: nowSeconds() + 365 * 86_400, ...more },
    };
    this.discover(project).commitments.push(commitment);
    return commitment;
  }

  transfer(commitment, to) {
    for (const project of this.projects.values()) {
      project.commitments = project.commitments.filter((it) => it !== commitment);
    }
    this.discover(to).commitments.push(commitment);
  }

  route = async (path, { url }) => {
    const [, domain, id] = /^\/v1\/domains\/(.+)\/projects\/(.+)\/commitments$/.exec(path) ?? [];
    this.asked.push(id);
    if (this.faults.has(id)) return this.faults.get(id)();
    const project = this.projects.get(id);
    if (!project || project.domain !== domain) return { status: 404, text: "no such project\n" };
    const services = url.searchParams.getAll("service");
    const commitments = project.commitments
      .filter(
        (it) => !["superseded", "expired"].includes(it.status) && it.expires_at > nowSeconds(),
      )
      .filter((it) => services.length === 0 || services.includes(it.service_type))
      .toSorted((a, b) => a.id - b.id);
    return { body: { commitments } };
  };

  /** Resolves once a whole sync has begun and ended after this call. */
  async readAgain(project) {
    const count = () => this.asked.filter((it) => it === project).length;
    const wanted = count() + 3;
    await eventually(() => count() >= wanted);
  }
}

export const readyOf = ({ status }) => status?.conditions?.find(({ type }) => type === "Ready");

/** A project's reservations, once each has a status for its present spec. */
export async function reservationsOf(berth, project) {
  return eventually(async () => {
    const { items } = await berth.get(reservations);
    const own = items.filter((it) => it.spec.committedResourceReservation?.projectID === project);
    return own.every((it) => readyOf(it)?.observedGeneration === it.metadata.generation) && own;
  });
}

/** The GiB that they hold, have given to VMs, and lack. */
export function totalsOf(items) {
  const gib = (text = "0Gi") => Number.parseInt(text, 10) * (text.endsWith("Ti") ? 1024 : 1);
  const sum = (part) => items.reduce((all, it) => all + gib(it.status.berth[part].memory), 0);
  return { held: sum("held"), used: sum("used"), unplaced: sum("unplaced") };
}
