import { loadDomains } from "../../../src/app/domains.ts";
import { assembleOffice } from "../../../src/app/office.ts";
import { Replica } from "../../../src/app/replica.ts";
import { Tokens } from "../../../src/app/tokens.ts";
import { Cleanup } from "../../../src/runtime/cleanup.ts";
import type { Actor } from "../machine/clock.ts";
import { journalConnection, storeConnection } from "./connections.ts";
import { cloudLogin } from "./nova.ts";
import type { World } from "./world.ts";

const domains = await loadDomains([]);

/** The real ones follow the process itself, and would outlive a crash. */
const ignore = () => {};
const metrics = { counter: () => ignore, histogram: () => ignore, gauge: ignore, include: ignore };

/** Fields of the log that differ between runs: an id with random bits, and this machine's name. */
const unseeded = new Set(["decision", "leader"]);

const patienceMs = 10_000;

type Process = Actor & { features?: ReturnType<typeof assembleOffice>["features"] };

/** Berth's processes, each the real assembly without its sockets, and what restarts them. */
export class Berth {
  readonly processes: Process[] = [];
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    world.network.crash = (actor, when) => this.crash(actor, when);
    for (let place = 0; place < world.plan.replicas; place++) this.#start(place, 1, 0);
  }

  /** The VM schedulers that would answer. Asking may end a tenure, which must be its own doing. */
  get schedulers() {
    return this.processes.flatMap((it) => (it.isDead ? [] : (it.features?.vms ?? [])));
  }

  crash(process: Process, when: string): void {
    const { dice, trace } = this.#world;
    const place = this.processes.indexOf(process);
    if (place < 0) return;
    process.isDead = true;
    trace.note("crash", `${process.name}, ${when}`);
    const life = Number(process.name.split(".")[1]) + 1;
    this.#start(place, life, dice.pick(200, 1000, 3000, 12_000));
  }

  /** As a long pause of its machine would. It wakes up believing that it still leads. */
  freeze(process: Process, ms: number): void {
    process.frozenUntil = this.#world.clock.now + ms;
    this.#world.trace.note("freeze", `${process.name}, ${ms} ms`);
  }

  /** The first answer of any process that is no error. */
  async ask(method: string, path: string, body: unknown = undefined) {
    for (const process of this.processes) {
      const reply = await this.#call(process, method, path, body).catch((error) => {
        if (error.status === undefined) this.#world.fail("server error", error.stack);
        this.#world.trace.tell(() => `${process.name} answers ${path}: ${error.message}`);
      });
      if (reply) return reply;
    }
    return undefined;
  }

  #call(process: Process, method: string, path: string, body: unknown) {
    const { clock, network } = this.#world;
    const failure = () => Object.assign(new Error("no answer"), { status: 0 });
    const route = process.features?.routes.find((it) => it.method === method && it.path === path);
    if (!route) return Promise.reject(failure());
    const caller = { role: "operator" };
    const work = () => route.handle({ body, caller, params: {}, query: {}, onClose: ignore });
    return Promise.race([
      network.call({ link: "berth", isWrite: true, callee: process, work, failure }),
      clock.sleep(patienceMs).then(() => Promise.reject(failure())),
    ]);
  }

  #start(place: number, life: number, inMs: number): void {
    const process: Process = { name: `${"ab"[place]}.${life}` };
    this.processes[place] = process;
    this.#world.clock.after(inMs, () => this.#serve(process, place), process);
  }

  #serve(process: Process, place: number): void {
    const world = this.#world;
    const { settings, replicas } = world.plan;
    const log = this.#log();
    const common = { store: storeConnection(world), namespace: "default", log };
    const replica =
      replicas > 1 ? new Replica(settings, { ...common, tokens: new Tokens() }) : undefined;
    const ground = {
      ...{ ...common, settings, metrics, cloud: cloudLogin },
      ...{ mode: replica ? "kubernetes" : "embedded", journal: journalConnection(world) },
    };
    const { features, office } = assembleOffice(ground, domains, replica);
    process.features = features;
    const cleanup = new Cleanup();
    const feeds = [...features.feeds, ...features.ownFeeds];
    cleanup.spawn((signal) => Promise.all(feeds.map((feed) => feed.start(signal))));
    const election = replica?.join(`http://replica-${place}.invalid`, cleanup);
    cleanup.spawn((signal) => office.run(election, signal));
  }

  #log() {
    const { trace } = this.#world;
    function write(fields, message = fields) {
      if (message === "owns the ledger") trace.count("term of office");
      if (message === "released a claim") trace.count("claim released on Nova's word");
      const details = () =>
        JSON.stringify(fields, (key, it) => (unseeded.has(key) ? undefined : it));
      trace.tell(() => (message === fields ? message : `${message} ${details()}`));
    }
    return { debug: ignore, info: write, warn: write, error: write };
  }
}
