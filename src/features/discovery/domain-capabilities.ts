import { compareText } from "../../core/text.ts";
import { type Element, readXml, type XmlText } from "./xml.ts";

/** Live migration compares these strings between hosts, so their spelling is a contract. */
export type DomainCapabilities = Readonly<{
  arch: string;
  hypervisorType: string;
  supportedCpuModes: readonly string[];
  supportedDevices: readonly string[];
  supportedFeatures: readonly string[];
}>;

const sorted = (names: readonly string[]) => [...new Set(names)].sort(compareText);

function withValues(name: string, element: Element): string[] {
  return [name, ...element.all("enum/value").map((value) => `${name}/${value.text}`)];
}

/** Reads what `virsh domcapabilities` prints. */
export function readDomainCapabilities(xml: XmlText): DomainCapabilities {
  return readXml(xml, "domainCapabilities", (root) => {
    const supported = (path: string) =>
      root.all(path).filter((it) => it.attribute("supported") === "yes");
    return {
      arch: root.required("arch").read("text", String),
      hypervisorType: root.required("domain").read("text", String),
      supportedCpuModes: sorted(
        supported("cpu/mode").flatMap((it) => withValues(`mode/${it.read("@name", String)}`, it)),
      ),
      supportedDevices: sorted(supported("devices/*").flatMap((it) => withValues(it.name, it))),
      supportedFeatures: sorted(supported("features/*").map((it) => it.name)),
    };
  });
}
