import { hostname } from "node:os";
import { readText } from "../../adapters/files.ts";
import type { Daemon, DomainRef } from "../../adapters/libvirt/daemon.ts";
import { quote } from "../../core/problems.ts";
import { mapFew } from "../../core/turns.ts";
import { readCapabilities } from "./capabilities.ts";
import { type DomainCapabilities, readDomainCapabilities } from "./domain-capabilities.ts";
import { type Guest, readGuest } from "./guest.ts";
import { type Hardware, hasCompleteCells } from "./layout.ts";
import { type OperatingSystem, readLocalFacts } from "./operating-system.ts";

/** All that one look at a host finds. */
export type Survey = Hardware &
  Readonly<{
    libvirtVersion?: string | undefined;
    hypervisorVersion?: string | undefined;
    domainCapabilities: DomainCapabilities | undefined;
    operatingSystem?: OperatingSystem | undefined;
    guests: readonly Guest[];
  }>;

export type SavedFiles = Readonly<{
  capabilities: string;
  domcapabilities?: string | undefined;
  domain?: readonly string[] | undefined;
}>;

/** The daemon works on five calls of a client, and reads no ping while they are all taken. */
const callsAtOnce = 4;

const shortName = (name: string) => name.toLowerCase().split(".")[0];

/** A socket may be forwarded from another machine, and only the daemon's name shows that. */
const isThisMachine = (daemonName: string) => shortName(daemonName) === shortName(hostname());

/** libvirt adds the domain to a short name, and Nova does not, so this machine's own name wins. */
export async function hostNameOf(daemon: Daemon): Promise<string> {
  const name = await daemon.hostname();
  return isThisMachine(name) ? hostname() : name;
}

/** `hostRoot` vouches that the daemon is on this machine, whatever it calls itself. */
export async function surveyDaemon(daemon: Daemon, hostRoot?: string): Promise<Survey> {
  const isLocal = hostRoot !== undefined || isThisMachine(await daemon.hostname());
  const capabilities = readCapabilities({
    source: "the host's capabilities",
    text: await daemon.capabilities(),
  });
  const text = await daemon.domainCapabilities();
  return {
    ...(isLocal && readLocalFacts(hostRoot ?? "/")),
    capabilities,
    nodeInfo: hasCompleteCells(capabilities) ? undefined : await daemon.nodeInfo(),
    domainCapabilities:
      text === undefined
        ? undefined
        : readDomainCapabilities({ source: "the domain capabilities", text }),
    libvirtVersion: await daemon.libraryVersion(),
    hypervisorVersion: await daemon.hypervisorVersion(),
    guests: await guestsOf(daemon, await daemon.domains()),
  };
}

/** One domain that cannot be read fails them all: without it the host would look too empty. */
async function guestsOf(daemon: Daemon, domains: readonly DomainRef[]): Promise<Guest[]> {
  const guests = await mapFew(domains, callsAtOnce, async (domain) => {
    const text = await daemon.domainXml(domain);
    if (text === undefined) return [];
    const guest = readGuest({ source: `the domain ${quote(domain.name)}`, text });
    return [{ ...guest, active: domain.id >= 0 }];
  });
  return guests.flat();
}

export function surveyFiles({ capabilities, domcapabilities, domain = [] }: SavedFiles): Survey {
  const xmlIn = (source: string) => ({ source, text: readText(source) });
  return {
    capabilities: readCapabilities(xmlIn(capabilities)),
    domainCapabilities: domcapabilities
      ? readDomainCapabilities(xmlIn(domcapabilities))
      : undefined,
    guests: domain.map((file) => readGuest(xmlIn(file))),
  };
}

/** What a survey lacks, in words for the operator. */
export function gapsIn({ capabilities, nodeInfo, domainCapabilities, guests }: Survey): string[] {
  const hasCells = hasCompleteCells(capabilities);
  return [
    !hasCells && "libvirt does not give the size of every NUMA cell, so no cells are reported",
    !hasCells && !nodeInfo && "the totals that the file lacks can only come from a daemon",
    !domainCapabilities &&
      "without domain capabilities (a read-only socket gives none), the hypervisor type, CPU modes, devices and features are not reported",
    new Set(guests.map((guest) => guest.id)).size < guests.length &&
      "several domains have the same UUID, and each of them is counted",
  ].filter((gap) => gap !== false);
}
