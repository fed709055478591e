// Our own XML, in the shapes that libvirt prints.

export const uuidOf = (serial: number) =>
  `00000000-0000-4000-8000-${serial.toString(16).padStart(12, "0")}`;

/** A domain that QEMU can start, unless `more` binds it to hardware that is not there. */
export function aDomain(
  serial: number,
  { vcpu = "<vcpu>1</vcpu>", memoryMiB = 32, more = "", devices = "" } = {},
) {
  return `<domain type='qemu'>
  <name>vm-${serial}</name>
  <uuid>${uuidOf(serial)}</uuid>
  <memory unit='MiB'>${memoryMiB}</memory>
  ${vcpu}
  <os><type arch='x86_64'>hvm</type></os>
  ${more}
  <devices><controller type='usb' model='none'/><memballoon model='none'/>${devices}</devices>
</domain>`;
}

/** A domain that lies wholly on one host cell. */
export function aBoundDomain(
  serial: number,
  { cell = 0, cpuset = "0-3", cpus = 2, memoryMiB = 1024 },
) {
  const more = `<numatune><memory mode='strict' nodeset='${cell}'/></numatune>`;
  return aDomain(serial, { vcpu: `<vcpu cpuset='${cpuset}'>${cpus}</vcpu>`, memoryMiB, more });
}

export function aCell(id: number, { cpus = [] as number[], memoryGiB = 8, hugePages = 0 } = {}) {
  return `<cell id='${id}'>
  <memory unit='KiB'>${memoryGiB * 2 ** 20}</memory>
  <pages unit='KiB' size='4'>${memoryGiB * 2 ** 18 - hugePages * 512}</pages>
  <pages unit='KiB' size='2048'>${hugePages}</pages>
  <cpus num='${cpus.length}'>${cpus.map((cpu) => `<cpu id='${cpu}'/>`).join("")}</cpus>
</cell>`;
}

export function capabilitiesWith(...cells: string[]) {
  const topology = cells.length > 0 ? `<topology><cells>${cells.join("")}</cells></topology>` : "";
  return `<capabilities><host><cpu><arch>x86_64</arch></cpu>${topology}</host></capabilities>`;
}

/** Each cell has 4 CPUs and 8 GiB, of which 2 GiB are huge pages. */
export const twoCells = capabilitiesWith(
  aCell(0, { cpus: [0, 1, 2, 3], hugePages: 1024 }),
  aCell(1, { cpus: [4, 5, 6, 7], hugePages: 1024 }),
);

export const domainCapabilities = `<domainCapabilities>
  <domain>kvm</domain>
  <arch>x86_64</arch>
  <cpu>
    <mode name='maximum' supported='no'/>
    <mode name='host-passthrough' supported='yes'>
      <enum name='hostPassthroughMigratable'><value>on</value><value>off</value></enum>
    </mode>
    <mode name='custom' supported='yes'><model usable='yes'>qemu64</model></mode>
  </cpu>
  <devices>
    <video supported='yes'><enum name='modelType'><value>none</value></enum></video>
    <disk supported='yes'>
      <enum name='bus'><value>virtio</value></enum>
      <enum name='model'><value>virtio</value></enum>
    </disk>
    <tpm supported='no'/>
  </devices>
  <features><sev supported='no'/><vmcoreinfo supported='yes'/></features>
</domainCapabilities>`;

export const entityBomb = `<!DOCTYPE domain [<!ENTITY e0 "ha">${Array.from(
  { length: 12 },
  (_, at) => `<!ENTITY e${at + 1} "${`&e${at};`.repeat(10)}">`,
).join("")}]><domain><name>&e12;</name></domain>`;
