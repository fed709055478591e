import { z } from "zod";
import { type Amounts, amountOf } from "../../../ledger/amounts.ts";
import { defineWeigher } from "../vm.ts";

/** Like hosts share their records, and in a fleet they often follow one another. */
function remembering<Key extends object>(test: (key: Key) => boolean): (key: Key) => boolean {
  const answers = new Map<Key, boolean>();
  let last: Key | undefined;
  let answer = false;
  return (key) => {
    if (key === last) return answer;
    last = key;
    const known = answers.get(key);
    answer = known ?? test(key);
    if (known === undefined) answers.set(key, answer);
    return answer;
  };
}

export const spareDevices = defineWeigher({
  name: "spare_gpu_hosts",
  summary: "Minus one for a host with GPUs, unless the VM asks for a device.",
  params: z.strictObject({ names: z.array(z.string().min(1)).default(["gpu", "CUSTOM_PCI_"]) }),
  prepare({ names }, { resources, requiredTraits, pciDevices }) {
    const marks = names.map((name) => name.toLowerCase());
    const isDevice = (name: string) => marks.some((mark) => name.toLowerCase().includes(mark));
    const listsDevice = (amounts: Amounts) =>
      Object.keys(amounts).some((name) => amountOf(amounts, name) > 0 && isDevice(name));
    // The standard traits with GPU in their name say what a host could do, not what it has.
    const namesDevice = (traits: Iterable<string>) =>
      [...traits].some((trait) => trait.startsWith("CUSTOM_") && isDevice(trait));
    if (pciDevices > 0 || listsDevice(resources) || namesDevice(requiredTraits)) return undefined;

    const [hasDevice, isMarked] = [remembering(listsDevice), remembering(namesDevice)];
    return ({ capacity, traits }) => (hasDevice(capacity) || isMarked(traits) ? -1 : 0);
  },
});
