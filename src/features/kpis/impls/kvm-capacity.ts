import { type Amounts, amountOf, beyond, nothing, plus } from "../../../core/ledger/amounts.ts";
import { each, grouped, indexed } from "../../../core/work.ts";
import { labels, Sums } from "../families.ts";
import { defineImpl, olderEdition } from "../impl.ts";
import { addSize } from "./common.ts";

const sizeOf = (amounts: Amounts) => ({
  cpu: amountOf(amounts, "cpu"),
  ram: amountOf(amounts, "memory"),
});

/** Each by its `type`, with the metric of its own that it once had. */
const parts = [
  { type: "utilized", formerly: "utilized", help: "What VMs take of a host." },
  { type: "reserved", formerly: "reserved", help: "What commitments hold and do not use." },
  { type: "failover", formerly: "failover", help: "What is held for failover." },
  { type: "available", formerly: "payg", help: "What is neither taken nor held." },
] as const;

export const kvmCapacity = defineImpl({
  name: "kvm_host_capacity_kpi",
  options: olderEdition("2026-02"),
  read: (from) => ({
    hosts: from.objects((it) => it.hypervisors),
    slots: from.objects((it) => it.reservations),
    fleet: from.fleet(),
  }),
  *measure({ hosts, slots, fleet }, isOlder) {
    const totals = new Sums("kvm_host_capacity_total", "What a host may hand out.");
    const usage = new Sums("kvm_host_capacity_usage", "What has become of a host's capacity.");
    const former = parts.map((it) => ({
      ...it,
      sums: new Sums(`kvm_host_capacity_${it.formerly}`, it.help),
    }));
    const byName = yield* indexed(hosts, (it) => it.name);
    const slotsByHost = yield* grouped(slots, (it) => (it.ready === "True" ? it.host : undefined));
    yield* each([...fleet], ({ name, state, capacity, used }) => {
      const host = byName.get(name);
      if (!host || state === "unknown") return;
      const heldBy = (type: string) =>
        (slotsByHost.get(name) ?? [])
          .filter((it) => it.type === type)
          .reduce((sum, it) => plus(sum, it.unused), nothing);
      const reserved = heldBy("CommittedResourceReservation");
      const failover = heldBy("FailoverReservation");
      const available = beyond(capacity, plus(used, plus(reserved, failover)));
      const shares = { utilized: used, reserved, failover, available };
      const text = isOlder ? [host.labelText] : [host.labelText, host.osLabel];
      addSize(totals, sizeOf(capacity), ...text);
      for (const { type, sums } of former) {
        if (isOlder) addSize(sums, sizeOf(shares[type]), ...text);
        else addSize(usage, sizeOf(shares[type]), ...text, labels({ type }));
      }
    });
    return [totals, usage, ...former.map((it) => it.sums)];
  },
});
