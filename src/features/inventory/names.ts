import { createHash } from "node:crypto";
import { MultiMap } from "../../core/multimap.ts";
import { compareText } from "../../core/text.ts";

/** A Hypervisor that exists. `host` is Nova's name for it, once it has one. */
export type Known = Readonly<{ name: string; host: string | undefined; hasAgent: boolean }>;

/** A compute service, and the name of its machine. */
export type Named = Readonly<{ host: string; node: string }>;

const isValid = (name: string) =>
  name.length <= 253 && name.split(".").every((part) => /^[a-z\d]([a-z\d-]*[a-z\d])?$/.test(part));

const shortOf = (name: string) => (/^[\d.]+$/.test(name) ? name : name.replace(/\..*/s, ""));

function hashedName(host: string): string {
  const words =
    host
      .toLowerCase()
      .slice(0, 50)
      .match(/[a-z\d]+/g) ?? [];
  return [...words, createHash("sha256").update(host).digest("hex").slice(0, 8)].join("-");
}

/**
 * The Hypervisor of each host. An agent's wins, so that both write to one object; then the one
 * that has the host already; then one of the same name. Any other host gets a new name.
 */
export function resolveNames(
  hosts: readonly Named[],
  known: readonly Known[],
): Map<string, string> {
  const linked = new MultiMap<Known>();
  const free = new Map<string, Known>();
  const freeByShort = new MultiMap<Known>();
  for (const it of known) {
    if (it.host !== undefined) linked.add(it.host, it);
    else free.set(it.name, it);
    if (it.host === undefined) freeByShort.add(shortOf(it.name), it);
  }
  const hostsByShort = new MultiMap<string>();
  for (const { host } of hosts) hostsByShort.add(shortOf(host.toLowerCase()), host);

  /** `node1` and `node1.example.com` are one machine, if neither could be any other. */
  function namesake(host: string): Known | undefined {
    const short = shortOf(host);
    const [only, another] = freeByShort.get(short);
    const isClear = !another && hostsByShort.get(short).size === 1;
    return isClear && (host === short || only?.name === short) ? only : undefined;
  }

  const taken = new Set(known.map(({ name }) => name));
  const names = new Map<string, string>();
  // A host whose name is valid as it stands has the first right to it.
  const rank = ({ host }: Named) => (isValid(host) ? 0 : 1);
  const inTurn = hosts.toSorted((a, b) => rank(a) - rank(b) || compareText(a.host, b.host));
  for (const { host, node } of inTurn) {
    const plain = host.toLowerCase();
    const matches = [free.get(plain), free.get(node.toLowerCase()), namesake(plain)];
    const candidates = [...linked.get(host), ...matches.filter((it) => it && free.has(it.name))];
    const found = candidates.find((it) => it?.hasAgent) ?? candidates[0];
    const name = found?.name ?? (isValid(plain) && !taken.has(plain) ? plain : hashedName(host));
    free.delete(name);
    taken.add(name);
    names.set(host, name);
  }
  return names;
}
