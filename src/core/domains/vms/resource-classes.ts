import { type Amounts, amountOf, dedicatedCpu } from "../../ledger/amounts.ts";
import { MiB } from "../../quantity.ts";

export const diskClass = "DISK_GB";

const ledgerNames = new Map([
  ["VCPU", "cpu"],
  ["PCPU", dedicatedCpu],
  ["MEMORY_MB", "memory"],
]);

/** Amounts by Placement's resource classes. All but CPUs and memory keep their names and units. */
export function inLedgerTerms(byClass: Amounts): Amounts {
  const amounts: Record<string, number> = {};
  for (const name in byClass) {
    const unit = name === "MEMORY_MB" ? MiB : 1;
    amounts[ledgerNames.get(name) ?? name] = amountOf(byClass, name) * unit;
  }
  return amounts;
}

/** The reverse of `inLedgerTerms`, without what amounts to nothing. */
export function byResourceClass(amounts: Amounts): Amounts {
  const classes = new Map([...ledgerNames].map(([name, resource]) => [resource, name]));
  return Object.fromEntries(
    Object.entries(amounts)
      .filter(([, amount]) => amount > 0)
      .map(([resource, amount]) => [
        classes.get(resource) ?? resource,
        resource === "memory" ? Math.ceil(amount / MiB) : amount,
      ]),
  );
}

/** A flavor's `resources:` extra specs, summed over all of its request groups as Nova does. */
export function overridesIn(extraSpecs: Readonly<Record<string, string>>): Amounts {
  const byClass: Record<string, number> = {};
  for (const [key, value] of Object.entries(extraSpecs)) {
    const name = /^resources[\w-]{0,64}:([A-Z][A-Z\d_]*)$/.exec(key)?.[1];
    if (name && /^\s*\+?\d{1,9}\s*$/.test(value)) {
      byClass[name] = amountOf(byClass, name) + Number(value);
    }
  }
  return inLedgerTerms(byClass);
}
