import { vmDomain } from "../../src/core/domains/vms/domain.ts";
import { hostReportOf } from "../../src/core/domains/vms/host-report.ts";
import { VmKnowledgeBase } from "../../src/core/domains/vms/knowledge.ts";
import { readNovaCall } from "../../src/core/domains/vms/nova-call.ts";
import { readPlacementCall } from "../../src/core/domains/vms/placement-call.ts";
import { slotOf, zoneHoldOf } from "../../src/core/domains/vms/slots.ts";
import { compilePipeline } from "../../src/core/engine/pipeline.ts";
import { place } from "../../src/core/engine/place.ts";
import { knownOf } from "../../src/core/knowledge/known.ts";
import { Ledger } from "../../src/core/ledger/ledger.ts";
import { parse } from "../../src/core/problems.ts";
import { kindCalled } from "../../src/core/resources/kinds.ts";
import { finish } from "../../src/core/work.ts";

export const claimMs = 300_000;

/** The VM core with no server around it, on a clock that moves only when told to. */
export function aCloud(resources: unknown[] = [], { domain = vmDomain, settings = {} } = {}) {
  let now = Date.parse("2030-01-01T00:00:00Z");
  let serial = 0;
  const ledger = new Ledger(now);
  const knowledge = new VmKnowledgeBase();
  const pipelines = new Map(domain.builtIns);
  const newId = () => `vm-${++serial}`;

  const consumers = {
    Hypervisor: (it) => ledger.putHost(hostReportOf(it)),
    Reservation: (it) =>
      zoneHoldOf(it) ? ledger.putZoneHold(zoneHoldOf(it)) : ledger.putSlot(slotOf(it)),
    Pipeline: (it) => pipelines.set(it.metadata.name, it.spec),
    CommittedResource: (it) => knowledge.setCommitment(it.metadata.name, it),
    ProjectQuota: (it) => knowledge.setQuota(it.metadata.name, it),
  };
  function apply(...objects) {
    for (const it of objects) consumers[it.kind](parse(kindCalled(it.kind).schema, it));
  }
  function answer({ pipeline, request }) {
    const compiled = compilePipeline(pipeline, pipelines.get(pipeline), domain);
    return place(compiled, request, { domain, ledger, knowledge, now, claimMs });
  }
  const around = {
    settings: {
      novaPipeline: "keep-order",
      evacuationShuffleK: 0,
      experimentalProjectIDs: [],
      ...settings,
    },
    pipelineSpec: (name) => pipelines.get(name),
    newId,
    random: () => (++serial * 0.618) % 1,
  };

  apply(...resources);
  return {
    ledger,
    apply,
    board: () => ({ domain, ledger, knowledge, now }),
    nova: (body: unknown) => answer(readNovaCall(body, around)),
    place: (body: unknown) => answer(readPlacementCall(body, newId)),
    /** Features as of now, which are stale in ten minutes. */
    learn(extractor, features, { name = extractor, metric = undefined } = {}) {
      const freshness = { asOf: now, staleAt: now + 600_000, limitedBy: "the Datasource it" };
      const known = finish(knownOf({ extractor, features, metric, ...freshness }));
      knowledge.extracted.put({ name, extractor, known, problem: undefined });
    },
    wait(ms: number) {
      now += ms;
      return ledger.advance(now);
    },
  };
}
