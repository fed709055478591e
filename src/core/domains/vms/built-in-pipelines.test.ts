import { describe, expect, test } from "vitest";
import {
  aFailoverSlot,
  inGroup,
  intent,
  running,
  stale,
  toDestination,
  using,
} from "../../../../test/steps/trial.ts";
import { aCloud } from "../../../../test/support/cloud.ts";
import { aNovaRequest, numaTopology } from "../../../../test/support/nova.ts";
import { aHypervisor, aReservation } from "../../../../test/support/resources.ts";

const fleet = [
  aHypervisor("half", using(16, "64Gi")),
  aHypervisor("empty"),
  aHypervisor("tight", using(28, "120Gi")),
  aHypervisor("full", using(32, "128Gi")),
];
const twins = ["a", "b", "c"].map((name) => aHypervisor(name));

test.each([
  ["keep-order", ["half", "empty", "tight"]],
  ["pack", ["tight", "half", "empty"]],
  ["spread", ["empty", "half", "tight"]],
])("%s ranks %j", (pipeline, want) => {
  const offer = { full: 900, half: 800, empty: 700, tight: 600 };
  expect(aCloud(fleet).nova(aNovaRequest(offer, { pipeline })).hosts).toEqual(want);
});

describe.each(["keep-order", "pack", "spread"])("%s", (pipeline) => {
  const ask = (resources, offer, request = {}) =>
    aCloud(resources).nova(aNovaRequest(offer, { ...request, pipeline }));

  test("ranks like hosts by the caller's weight, then by the caller's order", () => {
    expect(ask(twins, { c: 50, a: 50, b: 51 }).hosts).toEqual(["b", "c", "a"]);
  });

  test("ranks unknown and stale hosts last", () => {
    const { hosts, claim } = ask([...twins, aHypervisor("old", stale)], { metal: 2, old: 3, a: 1 });
    expect([hosts, claim.host]).toEqual([["a", "old", "metal"], "a"]);
  });

  test("lets bare metal through, unclaimed", () => {
    const { hosts, claim, explanation } = ask(twins, ["metal"], {
      spec: { availability_zone: "az-a" },
    });
    expect([hosts, claim]).toEqual([["metal"], undefined]);
    expect(explanation.best[0].unchecked).toEqual(["is a host that Berth has no figures for"]);
  });

  test("passes what it has no data on, and says so", () => {
    const { hosts, explanation } = ask([aHypervisor("a", { zone: "" })], ["a"], {
      extraSpecs: { "trait:GOLD": "required", "capabilities:cpu_info:model": "Rome" },
      spec: {
        availability_zone: "az-a",
        numa_topology: numaTopology(2),
        ...toDestination({ aggregates: ["u1"] }).spec,
      },
    });
    expect(hosts).toEqual(["a"]);
    expect(explanation.reasons.map(({ code }) => code).sort()).toEqual([
      "capability-unknown",
      "no-aggregates",
      "no-cell-data",
      "no-traits",
      "no-zone",
    ]);
  });

  test("never chooses a host without figures by itself", () => {
    expect(
      aCloud([aHypervisor("old", stale)]).place({ resources: { cpu: 1, memory: "1Gi" }, pipeline })
        .hosts,
    ).toEqual([]);
  });

  test("lets a rebuild stay on a full, closed host beside its anti-affinity group", () => {
    const host = aHypervisor("a", { cpu: 1, spec: { maintenance: "manual" }, ...running("m") });
    expect(
      ask([host], ["a"], { ...inGroup("anti-affinity", { members: ["m"] }), ...intent("rebuild") })
        .hosts,
    ).toEqual(["a"]);
  });
});

describe.each([
  { pipeline: "pack", liked: using(28, "120Gi"), disliked: { cpu: 512, memory: "4Ti" } },
  { pipeline: "spread", liked: { cpu: 512, memory: "4Ti" }, disliked: using(28, "120Gi") },
])("$pipeline", ({ pipeline, liked, disliked }) => {
  const host = (name, size, ids) =>
    aHypervisor(name, { ...size, status: { ...size.status, ...running(...ids).status } });
  function first(request, { onLiked = [], onDisliked = [], others = [], weight = 0 } = {}) {
    const cloud = aCloud([
      host("liked", liked, onLiked),
      host("disliked", disliked, onDisliked),
      ...others,
    ]);
    return cloud.nova(
      aNovaRequest({ disliked: 0, liked: weight }, { ...request, pipeline, id: "vm" }),
    ).hosts[0];
  }
  const members = Array.from({ length: 199 }, (_, at) => `m${at}`);

  test.each([
    [-1000, "liked"],
    [-1001, "disliked"],
    [-1e6, "disliked"],
  ])("with a caller's weight of %i takes the %s host", (weight, want) => {
    expect(first({}, { weight })).toBe(want);
  });

  test("yields to soft affinity", () => {
    expect(first(inGroup("soft-affinity", { members }), { onDisliked: ["m0"] })).toBe("disliked");
  });

  test("yields to the hundredth member of a soft anti-affinity group", () => {
    const spread = { onLiked: members.slice(0, 100), onDisliked: members.slice(100) };
    expect(first(inGroup("soft-anti-affinity", { members }), spread)).toBe("disliked");
  });

  test("puts a failed build before a soft group", () => {
    expect(first(inGroup("soft-affinity", { members }), { onLiked: members, weight: -1e6 })).toBe(
      "disliked",
    );
  });

  test("sends a VM to its project's slot", () => {
    expect(
      first({}, { others: [aReservation("slot", { host: "disliked", project: "project" })] }),
    ).toBe("disliked");
  });

  test("sends an evacuation to its failover slot", () => {
    expect(
      first(intent("evacuate"), { others: [aFailoverSlot("slot", "disliked", { vms: ["vm"] })] }),
    ).toBe("disliked");
  });

  test("starts eight builds on a host before it turns to the next", () => {
    const cloud = aCloud([
      host("liked", { ...liked, status: { allocation: { cpu: 8 } } }, []),
      host("disliked", disliked, []),
    ]);
    const chosen = Array.from(
      { length: 9 },
      () => cloud.place({ resources: { cpu: 1, memory: "1Gi" }, pipeline }).hosts[0],
    );
    expect(chosen).toEqual([...Array(8).fill("liked"), "disliked"]);
  });
});
