import { amountOf } from "../../../ledger/amounts.ts";
import type { HostReport } from "../../../ledger/host.ts";
import { plainVm, type Vm } from "../vm.ts";
import { reportedShape, type Shape } from "./reported-vm.ts";

/** A VM as far as it is known, and what is not. */
export type Portrait = Readonly<{ vm: Vm; unchecked: readonly string[] }>;

const isSameSize = ({ resources: a }: Shape, { resources: b }: Shape) =>
  ["cpu", "memory"].every((name) => amountOf(a, name) === amountOf(b, name));

/** Without a cloud. The host has the last word on the size, as a resize may have been reverted. */
export function portraitByHost(
  host: HostReport<unknown>,
  {
    id,
    flavor = "",
    project,
  }: Readonly<{ id: string; flavor?: string | undefined; project?: string | undefined }>,
  recorded: Vm | undefined,
): Portrait | undefined {
  const reported = reportedShape(host, id);
  if (recorded) {
    const isOutdated = reported && !isSameSize(recorded, reported);
    return { vm: isOutdated ? { ...recorded, ...reported } : recorded, unchecked: [] };
  }
  const unchecked = ["the traits, devices and group of any VM whose request is not on record"];
  return (
    reported && {
      vm: { ...plainVm(id, reported.resources), ...reported, flavor, project },
      unchecked,
    }
  );
}

/**
 * Only a recorded request has what the image, the hints and the ports added to the flavor. Nova
 * has the last word on the flavor and the group.
 */
export function portraitByNova(
  host: HostReport<unknown>,
  listed: Vm,
  recorded: Vm | undefined,
): Portrait {
  if (recorded?.flavor === listed.flavor && isSameSize(recorded, listed)) {
    return { vm: { ...recorded, group: listed.group }, unchecked: [] };
  }
  const cells =
    listed.cells.length > 0 ? listed.cells : (reportedShape(host, listed.id)?.cells ?? []);
  const unchecked = ["the image, hints and ports of any VM whose request is not on record"];
  return { vm: { ...listed, cells }, unchecked };
}
