import { randomUUID } from "node:crypto";
import { ApiError } from "../../../adapters/store/api-error.ts";
import { describedVm } from "../../../core/domains/vms/placement-call.ts";
import type { Vm } from "../../../core/domains/vms/vm.ts";
import { withoutNulls } from "../../../core/json.ts";
import { checkZone } from "../../../core/planner/zones.ts";
import { InvalidInput, parse, unknownName } from "../../../core/problems.ts";
import { compareText } from "../../../core/text.ts";
import type { Route } from "../../../runtime/http/route.ts";
import type { Inquiries, Inquiry } from "../inquiries.ts";
import { countCopies } from "./count.ts";
import { tryFailures } from "./failures.ts";
import { type FlavorSource, vmOfFlavor } from "./flavors.ts";
import {
  type CapacityAnswer,
  type CapacityWish,
  type Count,
  capacityAnswer,
  capacityBody,
  capacityPaths,
  type FlavorsAnswer,
  type FlavorsWish,
  failuresAnswer,
  failuresBody,
  flavorsAnswer,
  flavorsBody,
} from "./formats.ts";
import { type Parts, stage } from "./scenario.ts";

type Sources = Parts & Readonly<{ inquiries: Inquiries; flavors: FlavorSource | undefined }>;

export function capacityRoutes(sources: Sources): Route[] {
  const { inquiries } = sources;
  const common = { method: "POST", allows: ["reader"] } as const;
  return [
    {
      ...{ ...common, path: capacityPaths.size },
      summary: "Count how many more VMs of a size or a flavor fit",
      describes: { body: capacityBody, response: capacityAnswer },
      async handle(call) {
        const wish = parse(capacityBody, withoutNulls(call.body ?? {}));
        return { json: await inquiries.run(call, (it) => countOne(sources, wish, it)) };
      },
    },
    {
      ...{ ...common, path: capacityPaths.flavors },
      summary: "Count that for every flavor, each by itself",
      describes: { body: flavorsBody, response: flavorsAnswer },
      async handle(call) {
        const wish = parse(flavorsBody, withoutNulls(call.body ?? {}));
        return { json: await inquiries.run(call, (it) => countAll(sources, wish, it)) };
      },
    },
    {
      ...{ ...common, path: capacityPaths.failures },
      summary: "List the hosts whose VMs would not all fit elsewhere if they failed",
      describes: { body: failuresBody, response: failuresAnswer },
      async handle(call) {
        const wish = parse(failuresBody, withoutNulls(call.body ?? {}));
        return { json: await inquiries.run(call, (it) => tryFailures(sources, wish, it)) };
      },
    },
  ];
}

async function countOne(sources: Sources, wish: CapacityWish, inquiry: Inquiry) {
  const vm = await vmOf(sources, wish, inquiry);
  const { count, setting } = await prepare(sources, wish, inquiry);
  return { ...(await count(vm)), ...setting } satisfies CapacityAnswer;
}

async function countAll(sources: Sources, wish: FlavorsWish, inquiry: Inquiry) {
  const catalog = await flavorsOf(sources, inquiry);
  const { count, setting } = await prepare(sources, wish, inquiry);
  const rest = { ...wish, extraSpecs: {}, dedicatedCpus: false };
  const flavors: Count[] = [];
  for (const flavor of catalog) flavors.push(await count(vmOfFlavor(randomUUID(), flavor, rest)));
  return { flavors, ...setting } satisfies FlavorsAnswer;
}

async function prepare(sources: Sources, wish: FlavorsWish, inquiry: Inquiry) {
  const { scheduler } = sources;
  const { by } = wish;
  scheduler.assertReady();
  const pipeline = scheduler.pipelines.ready(wish.pipeline);
  checkZone(scheduler.ledger.hosts, wish.zone);
  const scenario = await stage(sources, wish, inquiry);
  return {
    count: (vm: Vm) => countCopies(scenario, { vm, pipeline, by }, inquiry.breathe),
    setting: { pipeline: pipeline.name, by, without: scenario.leftOut },
  };
}

async function vmOf(sources: Sources, wish: CapacityWish, inquiry: Inquiry): Promise<Vm> {
  const { resources, flavor: name } = wish;
  if (resources) return describedVm(randomUUID(), { ...wish, resources });
  if (!name) throw InvalidInput.at(["resources"], "is required, unless a flavor is named");
  const catalog = await flavorsOf(sources, inquiry);
  const flavor = catalog.find((it) => it.original_name === name);
  if (flavor) return vmOfFlavor(randomUUID(), flavor, wish);
  const names = catalog.map((it) => it.original_name);
  throw InvalidInput.at(["flavor"], unknownName("flavor", name, names));
}

/** The smallest first. */
async function flavorsOf({ flavors }: Sources, { signal }: Inquiry) {
  if (!flavors) {
    const message = "the server knows no flavors, as it runs without --cloud; give a size instead";
    throw new ApiError("Conflict", message);
  }
  return (await flavors.flavors(signal)).toSorted(
    (a, b) => a.ram - b.ram || a.vcpus - b.vcpus || compareText(a.original_name, b.original_name),
  );
}
