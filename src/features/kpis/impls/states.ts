import { z } from "zod";
import { quote } from "../../../core/problems.ts";
import { kinds } from "../../../core/resources/kinds.ts";
import { schedulingDomain } from "../../../core/resources/pipeline.ts";
import { each, mapped, type Work } from "../../../core/work.ts";
import { type Family, labels, Sums } from "../families.ts";
import { defineImpl } from "../impl.ts";
import type { Shelf, Shelves, State } from "../shelves.ts";

// The state of Berth's own objects.

/** `datasourceSchedulingDomain` and its kin. Without one, every domain counts. */
function domainOption(subject: string) {
  const key = `${subject}SchedulingDomain`;
  return z.strictObject({ [key]: schedulingDomain.optional() }).transform((opts) => opts[key]);
}

type Measure<S> = (objects: readonly S[], domain: string | undefined) => Work<Family[]>;

function stateImpl<S extends State>(
  subject: string,
  shelfOf: (all: Shelves) => Shelf<S>,
  measure: Measure<S>,
) {
  return defineImpl({
    name: `${subject}_state_kpi`,
    options: domainOption(subject),
    read(from) {
      // A datasource's next sync comes nearer by itself.
      if (subject === "datasource") from.now();
      return from.objects(shelfOf);
    },
    measure: (all, domain) =>
      measure(domain ? all.filter((it) => it.domain === domain) : all, domain),
  });
}

function* readiness(subject: string, objects: readonly State[]): Work<Family[]> {
  const states = new Sums(`${subject}_state`, `1 for each ${subject}, by its state.`);
  yield* each(objects, ({ domain, name, ready }) =>
    states.add(
      1,
      labels({ domain, [subject]: name, state: ready === "True" ? "ready" : "unknown" }),
    ),
  );
  return [states];
}

const datasources = stateImpl(
  "datasource",
  (all) => all.datasources,
  function* (objects) {
    const waits = new Sums(
      "datasource_seconds_until_reconcile",
      "Until the next sync, or minus its age if none is due.",
    );
    for (const { domain, name, nextSyncAt, createdAt } of objects) {
      const seconds = (Date.parse(nextSyncAt ?? createdAt ?? "") - Date.now()) / 1000;
      waits.add(seconds, labels({ domain, datasource: name, queued: nextSyncAt !== undefined }));
    }
    return [...(yield* readiness("datasource", objects)), waits];
  },
);

const decisions = stateImpl(
  "decision",
  (all) => all.decisions,
  function* (objects, only) {
    const counts = new Sums("decision_state", "Decision objects, by their state.");
    const add = (count: number, domain: string, state: string) =>
      counts.add(count, labels({ domain, state }));
    if (only) for (const state of ["error", "waiting", "success"]) add(0, only, state);
    yield* each(objects, ({ domain, ready, hasRun }) =>
      add(1, domain, ready === "False" ? "error" : hasRun ? "success" : "waiting"),
    );
    return [counts];
  },
);

const reservationStates = { True: "ready", False: "error", Unknown: "unknown" };

const reservations = stateImpl(
  "reservation",
  (all) => all.reservations,
  function* (objects) {
    const counts = new Sums("reservation_state", "Reservations, by their state.");
    yield* each(objects, ({ domain, type, ready, reason }) =>
      counts.add(1, labels({ domain, type, state: reservationStates[ready], reason })),
    );
    return [counts];
  },
);

/** Berth exports `pipeline_state` with or without it. */
const pipelines = defineImpl({
  name: "pipeline_state_kpi",
  options: domainOption("pipeline"),
  read: (): Family[] => [],
  measure: (none) => mapped(none, (it) => it),
});

const countedKind = z.string().transform((text, context) => {
  const [group = "", version = "", kind = ""] = text.split("/");
  const counted = kinds.find(
    (it) =>
      !it.namespaced &&
      [`${it.apiVersion}/${it.kind}`, `${it.apiVersion}/${it.kind}List`].includes(text),
  );
  if (counted) return { counted, labelText: labels({ group, version, kind, is_home: true }) };
  const message = `must be a cluster-wide kind of Berth's, such as kvm.cloud.sap/v1/HypervisorList, not ${quote(text)}`;
  context.addIssue({ code: "custom", message });
  return z.NEVER;
});

const objectCounts = defineImpl({
  name: "multicluster_object_count_kpi",
  options: z.strictObject({ gvks: z.array(countedKind).default([]) }),
  read: (from, { gvks }) =>
    new Map(gvks.map((it) => [it.labelText, from.objects((all) => all.ofKind(it.counted)).length])),
  *measure(lengths) {
    const counts = new Sums("multicluster_object_count", "Objects in the store.");
    yield* each(lengths, ([labelText, length]) => counts.add(length, labelText));
    return [counts];
  },
});

export const stateImpls = [
  datasources,
  stateImpl(
    "knowledge",
    (all) => all.knowledges,
    (objects) => readiness("knowledge", objects),
  ),
  stateImpl(
    "kpi",
    (all) => all.kpis,
    (objects) => readiness("kpi", objects),
  ),
  pipelines,
  decisions,
  reservations,
  objectCounts,
];
