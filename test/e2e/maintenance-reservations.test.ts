import { afterAll, expect, test } from "vitest";
import { cleanUp, eventually, startBerth } from "../support/berth.ts";
import { aHostWith, aMaintenance, readyOf, withMaintenance } from "../support/maintenance.ts";
import { aReservation } from "../support/resources.ts";

afterAll(cleanUp);

const size = (cpu) => ({ cpu, memory: `${cpu}Gi` });

test("slots go to their held targets, a used one after its VM, and a failover one is only covered", async () => {
  const berth = withMaintenance(await startBerth());
  const slot = (name) => berth.get(`/apis/cortex.cloud/v1alpha1/reservations/${name}`);
  const standsOn = (name, host) =>
    eventually(async () => {
      const it = await slot(name);
      return it.status.host === host && readyOf(it).status === "True" && it.status.berth;
    });
  await berth.apply(
    aHostWith("a"),
    aReservation("used", size(6)),
    aReservation("empty", { ...size(2), project: "other" }),
    aReservation("standby", { ...size(2), spec: { type: "FailoverReservation" } }),
  );
  await standsOn("used", "a");
  await berth.place({ id: "vm", resources: size(6), project: "owner" });
  await berth.apply(aHostWith("a", { vm: 6 }), aHostWith("b"), aMaintenance("a"));

  await berth.reaches("a", "Draining", /1 VM.*1 reservation/);
  await standsOn("empty", "b");
  await standsOn("used", "a");
  const stranger = { resources: size(1), dryRun: true };
  expect((await berth.place(stranger)).hosts).toEqual([]);

  await berth.place({ id: "vm", resources: size(6), project: "owner" });
  await berth.apply(aHostWith("b", { vm: 6 }), aHostWith("a"));
  await berth.reaches("a", "Ready");
  expect((await standsOn("used", "b")).used.memory).toBe("6Gi");
  expect((await berth.place(stranger)).hosts).toEqual([]);

  await berth.end("a");
  expect((await slot("standby")).status.host).toBe("a");
  expect((await berth.place(stranger)).hosts.sort()).toEqual(["a", "b"]);
});
