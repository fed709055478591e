import { own } from "../../../json.ts";
import type { Vm } from "../vm.ts";
import type { Manner } from "./appraisal.ts";

/** In a server's metadata, any value but `false` keeps Berth from moving it. */
const doNotMoveKey = "berth:do-not-move";

/** In Nova's words. Without a cloud, a VM is `ACTIVE` or `SHUTOFF`. */
export type ServerState = Readonly<{
  status: string;
  taskState?: string | undefined;
  metadata?: Readonly<Record<string, string>> | undefined;
}>;

export type Obstacle = Readonly<{ code: string; message: string; isPassing: boolean }>;

export const lasting = (code: string, message: string) => ({ code, message, isPassing: false });
export const passing = (code: string, message: string) => ({ code, message, isPassing: true });

export const inError = lasting("error", "is in ERROR; repair or delete it first");

const statusObstacles = new Map<string, Obstacle>([
  ["BUILD", passing("busy", "is still being built")],
  ["VERIFY_RESIZE", passing("busy", "waits for its resize or migration to be confirmed")],
  ["SUSPENDED", lasting("suspended", "is suspended; resume it first")],
  ["ERROR", inError],
]);

/** How a VM can leave its host, wherever to, or why it cannot. */
export function mobilityOf(vm: Vm, state: ServerState, allowCold: boolean): Manner | Obstacle {
  const { status, taskState, metadata = {} } = state;
  const mark = own(metadata, doNotMoveKey);
  if (mark !== undefined && mark.toLowerCase() !== "false") {
    return lasting("do-not-move", `is marked ${doNotMoveKey}`);
  }
  if (vm.group?.policy === "affinity") {
    return lasting("affinity-group", "is in an affinity group, which Nova cannot move as one");
  }
  const obstacle = statusObstacles.get(status);
  if (obstacle) return obstacle;
  if (taskState) return passing("busy", `is busy: ${taskState}`);
  if (!["ACTIVE", "PAUSED", "SHUTOFF"].includes(status)) {
    return lasting("status", `is ${status}, in which Nova does not migrate it`);
  }
  if ("accel:device_profile" in vm.extraSpecs) {
    return lasting("passthrough", "has an accelerator, with which Nova does not migrate it");
  }
  if (status === "SHUTOFF") return "cold";
  const device = boundDevice(vm);
  if (!device) return "live";
  if (allowCold && status === "ACTIVE") return "cold";
  return lasting("passthrough", `has ${device}, so it can only move cold`);
}

/** What ties a running guest to its host. */
function boundDevice({ pciDevices, resources, extraSpecs, imageProperties }: Vm) {
  const setting = (name: string) => extraSpecs[`hw:${name}`] ?? imageProperties[`hw_${name}`];
  if (pciDevices > 0 || extraSpecs["pci_passthrough:alias"]) return "a PCI device passed through";
  const device = Object.keys(resources).find((name) => /gpu|fpga|^(CUSTOM_)?PCI_/i.test(name));
  if (device) return `a device (${device})`;
  if (setting("pmem")) return "persistent memory";
  if (setting("tpm_version")) return "a virtual TPM";
  return /^(true|yes|on|[ty1])$/i.test(setting("mem_encryption") ?? "") && "encrypted memory";
}
