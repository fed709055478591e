import { parseTime } from "../../../adapters/openstack/time.ts";
import type { Features } from "../../../core/knowledge/features.ts";
import { each, grouped, indexed, type Work } from "../../../core/work.ts";
import type { Inputs } from "../../../runtime/inputs.ts";
import type { Rows } from "../../../runtime/row-store.ts";
import { by, type Extractor } from "./extractor.ts";

type Server = Rows["openstack_servers_v4"];
type Bucket = Features["vm_host_residency_extractor"];

/** Thirty bounds, from five seconds to a year. */
const bounds = Array.from({ length: 30 }, (_, at) => 5 * (31_536_000 / 5) ** (at / 29));

/** NaN if there is no time. */
const secondsAt = (time: string | null | undefined) => parseTime(time ?? "") / 1000;

/** One histogram for each flavor, and one for all. */
class Histograms {
  readonly #flavors: ReadonlySet<string>;
  readonly #byFlavor = new Map<string, { counts: number[]; count: number; sum: number }>();

  constructor(inputs: Inputs) {
    this.#flavors = new Set(inputs.rows("openstack_flavors_v2").map((it) => it.name));
  }

  observe(server: Server | undefined, seconds: number): void {
    if (Number.isNaN(seconds)) return;
    const flavor = server?.flavor?.original_name ?? "";
    if (flavor !== "all") this.#add(this.#flavors.has(flavor) ? flavor : "unknown", seconds);
    this.#add("all", seconds);
  }

  *buckets<More>(more: More): Work<(Bucket & More)[]> {
    const buckets: (Bucket & More)[] = [];
    for (const [FlavorName, { counts, count: Count, sum: Sum }] of this.#byFlavor) {
      let Value = 0;
      for (const [at, Bucket] of bounds.entries()) {
        Value += counts[at] ?? 0;
        buckets.push({ FlavorName, Bucket, Value, Count, Sum, ...more });
      }
      yield;
    }
    return buckets;
  }

  #add(flavor: string, seconds: number): void {
    const histogram = this.#byFlavor.get(flavor) ?? {
      counts: bounds.map(() => 0),
      count: 0,
      sum: 0,
    };
    this.#byFlavor.set(flavor, histogram);
    const at = bounds.findIndex((bound) => seconds <= bound);
    if (at >= 0) histogram.counts[at] = (histogram.counts[at] ?? 0) + 1;
    histogram.count++;
    histogram.sum += Math.max(Math.round(seconds), 0);
  }
}

export const lifeSpans: Extractor<"vm_life_span_histogram_extractor"> = {
  order: by(
    (it) => it.FlavorName,
    (it) => Number(it.Deleted),
    (it) => it.Bucket,
  ),
  *extract(inputs) {
    const [living, deleted] = [new Histograms(inputs), new Histograms(inputs)];
    yield* each(inputs.rows("openstack_deleted_servers"), (server) =>
      deleted.observe(server, secondsAt(server.updated) - secondsAt(server.created)),
    );
    const servers = inputs.rows("openstack_servers_v4");
    const now = inputs.now() / 1000;
    yield* each(servers, (server) => living.observe(server, now - secondsAt(server.created)));
    const ended = yield* deleted.buckets({ Deleted: true });
    return ended.concat(yield* living.buckets({ Deleted: false }));
  },
};

export const residencies: Extractor<"vm_host_residency_extractor"> = {
  order: by(
    (it) => it.FlavorName,
    (it) => it.Bucket,
  ),
  *extract(inputs) {
    const histograms = new Histograms(inputs);
    const servers = yield* indexed(inputs.rows("openstack_servers_v4"), (it) => it.id);
    const byVm = yield* grouped(inputs.rows("openstack_migrations"), (it) => it.instance_uuid);
    yield* each(byVm, ([id, migrations]) => {
      const server = servers.get(id);
      let since = secondsAt(server?.created);
      for (const time of migrations.map((it) => secondsAt(it.created_at)).sort((a, b) => a - b)) {
        histograms.observe(server, time - since || 0);
        since = time;
      }
    });
    return yield* histograms.buckets({});
  },
};
