import { cinderPoolRow, manilaPoolRow } from "../../src/adapters/openstack/rows.ts";
import { storageCalls } from "../../src/core/domains/storage/call.ts";
import { cinderPool } from "../../src/core/domains/storage/cinder.ts";
import { cinderDomain, manilaDomain } from "../../src/core/domains/storage/domain.ts";
import { manilaPool } from "../../src/core/domains/storage/manila.ts";
import { PoolBook } from "../../src/core/domains/storage/pool-book.ts";
import { compilePipeline } from "../../src/core/engine/pipeline.ts";
import { place } from "../../src/core/engine/place.ts";
import { Ledger } from "../../src/core/ledger/ledger.ts";

let serial = 0;

/** A list of names gives each the weight 0. */
function aCall(offer: string[] | Record<string, number>, spec: object, id: string, body: object) {
  const weights = Array.isArray(offer) ? Object.fromEntries(offer.map((it) => [it, 0])) : offer;
  const hosts = Object.keys(weights).map((host) => ({ host }));
  return { spec, context: { request_id: `req-${id}` }, hosts, weights, ...body };
}

export function aVolumeCall(offer, wish = {}) {
  const {
    id = `volume-${++serial}`,
    size = 10,
    specs = {},
    spec = {},
    project = "project-a",
    ...body
  } = wish;
  const usual = {
    operation: "create_volume",
    volume_id: id,
    snapshot_id: null,
    resource_backend: null,
    volume_properties: { size, project_id: project, status: "creating" },
    volume_type: { name: "standard", extra_specs: specs },
  };
  return aCall(offer, { ...usual, ...spec }, id, body);
}

export function aShareCall(offer, wish = {}) {
  const {
    id = `share-${++serial}`,
    size = 10,
    specs = {},
    spec = {},
    snapshot = null,
    ...body
  } = wish;
  const usual = {
    share_id: id,
    share_properties: { size, project_id: "project-a", snapshot_id: snapshot },
    share_instance_properties: { id: `instance-of-${id}`, host: "" },
    share_type: { name: "default", extra_specs: specs },
  };
  return aCall(offer, { ...usual, ...spec }, id, body);
}

/** As either service lists it. */
export const aPool = (name: string, capabilities = {}) => ({
  name,
  capabilities: {
    total_capacity_gb: 100,
    free_capacity_gb: 100,
    reserved_percentage: 0,
    ...capabilities,
  },
});

const services = {
  cinder: {
    domain: cinderDomain,
    poolOf: (it) => cinderPool(cinderPoolRow.parse(it).capabilities),
  },
  manila: {
    domain: manilaDomain,
    poolOf: (it) => manilaPool(manilaPoolRow.parse(it).capabilities),
  },
};

export const poolTimes = { graceMs: 120_000, staleMs: 1_800_000 };

/** One service's core with no server around it, on a clock that moves only when told to. */
export function aStorageSite(
  service,
  pools = [],
  { pipeline = undefined, knowledge = undefined } = {},
) {
  const { domain, poolOf } = services[service];
  let now = Date.parse("2030-01-01T00:00:00Z");
  const ledger = new Ledger(now);
  const book = new PoolBook(ledger, domain.service, poolTimes);
  const spec = pipeline ?? domain.builtIns.get(domain.defaultPipeline);
  const compiled = compilePipeline("trial", spec, domain);
  const { readCall } = storageCalls(domain, { pipelineSpec: () => spec, newId: () => "made-up" });
  function list(...rows) {
    book.update(new Map(rows.map((it) => [it.name, { pool: poolOf(it), fetchedAt: now }])), now);
  }
  list(...pools);
  return {
    ledger,
    list,
    readCall,
    ask: (body) =>
      place(compiled, readCall(body).request, { domain, ledger, knowledge, now, claimMs: 1e9 }),
    wait(ms: number) {
      now += ms;
      book.advance(now);
    },
  };
}
