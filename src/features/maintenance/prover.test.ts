import { expect, test } from "vitest";
import { aHostWith, aMaintenance } from "../../../test/support/maintenance.ts";
import { vmDomain } from "../../core/domains/vms/domain.ts";
import { hostReportOf } from "../../core/domains/vms/host-report.ts";
import { VmKnowledgeBase } from "../../core/domains/vms/knowledge.ts";
import { plainVm } from "../../core/domains/vms/vm.ts";
import { hypervisorKind } from "../../core/resources/hypervisor.ts";
import { JournalWriter } from "../../runtime/scheduler/journal-writer.ts";
import { Scheduler } from "../../runtime/scheduler/scheduler.ts";
import { proverOf } from "./prover.ts";

const request = aMaintenance("a", {}, { uid: "uid" });

/** A proof that the VMs `v` and `w` can go from `a` to `b`. */
async function proven() {
  const commits = [];
  const journal = { holdsOf: async () => [], commit: async ({ holds }) => commits.push(holds) };
  const scheduler = new Scheduler({
    ...{ domain: vmDomain, knowledge: new VmKnowledgeBase(), claimMs: 1000, now: () => 0 },
    writer: new JournalWriter(journal, console),
  });
  const { ledger, pipelines } = scheduler;
  const put = (name, vms) =>
    ledger.putHost(hostReportOf(hypervisorKind.schema.parse(aHostWith(name, vms))));
  put("a", { v: 4, w: 3 });
  put("b", {});
  await scheduler.open(journal);
  const appraise = async (source) => {
    const items = [...ledger.reportOf(source).workloads].map(([id, size]) => ({
      workload: { ...plainVm(id, size), intent: "live_migration" },
      ...{ source, pipeline: pipelines.ready("pack"), subject: "workload", unchecked: [] },
    }));
    return { items, blockers: [], passing: [] };
  };
  const prover = proverOf({ scheduler, appraise, hostOf: (it) => it, closes: () => true });
  const proof = await prover.rehearse().empty({ machine: "a", spec: {}, lastResort: [] });
  return { proof, put, ledger, commits };
}

test("a proof holds nothing, and its grant all in one transaction", async () => {
  const { proof, ledger, commits } = await proven();
  const hold = proof.recheck(request, true);
  expect(ledger.holds).toEqual([]);
  await hold();
  const common = { owner: "maintenance/default/a", requestId: "uid.1" };
  expect(commits).toMatchObject([
    [
      { key: "closure/a", hold: common },
      { key: "move/v", hold: { ...common, host: "b", isPaused: true } },
      { key: "move/w", hold: { ...common, host: "b", isPaused: true } },
    ],
  ]);
});

test("it falls if a VM has arrived on the host meanwhile, unless it need not be whole", async () => {
  const { proof, put } = await proven();
  put("a", { v: 4, w: 3, late: 1 });
  expect(proof.recheck(request, true)).toBe("late has just arrived");
  expect(proof.recheck(request, false)).toBeTypeOf("function");
});

test("it falls if a target has filled meanwhile, but not for a VM that has left", async () => {
  const { proof, put, ledger } = await proven();
  put("b", { late: 4 });
  expect(proof.recheck(request, true)).toMatch(/^w: b .* short/);
  put("a", { v: 4 });
  await proof.recheck(request, true)();
  expect([...ledger.moves.keys()]).toEqual(["v"]);
});
