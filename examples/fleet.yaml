# Four hosts in two zones. Try: berth apply -f examples/fleet.yaml
#
# `spec` is what an operator wants, and `status` is what the host reports. `apply` writes the
# status too, so a file is enough to describe a fleet.
apiVersion: kvm.cloud.sap/v1
kind: Hypervisor
metadata:
  name: node-1
  labels:
    topology.kubernetes.io/zone: az-a
spec:
  overcommit: { cpu: 4 } # 32 threads take 128 vCPUs
status:
  domainCapabilities: { hypervisorType: kvm } # meets a flavor that asks for QEMU
  capacity: { cpu: 32, memory: 256Gi }
  allocation: { cpu: 16, memory: 96Gi }
  # A VM with NUMA cells needs one host cell for each. Other VMs are judged on the totals.
  cells:
    - cellID: 0
      capacity: { cpu: 16, memory: 128Gi }
      allocation: { cpu: 16, memory: 96Gi }
    - cellID: 1
      capacity: { cpu: 16, memory: 128Gi }
  # A claim ends when its VM shows up here.
  instances:
    - id: mail
      resources: { cpu: 16, memory: 96Gi }
  traits: [HW_CPU_X86_AVX2]
---
apiVersion: kvm.cloud.sap/v1
kind: Hypervisor
metadata:
  name: node-2
  labels:
    topology.kubernetes.io/zone: az-a
    example.com/power: renewable # read by examples/plugins/site-rules.mjs
spec:
  overcommit: { cpu: 4 }
status:
  domainCapabilities: { hypervisorType: kvm }
  capacity: { cpu: 32, memory: 256Gi }
  cells:
    - cellID: 0
      capacity: { cpu: 16, memory: 128Gi }
    - cellID: 1
      capacity: { cpu: 16, memory: 128Gi }
  traits: [HW_CPU_X86_AVX2]
---
# A database host. A page pool is counted in bytes and is a part of `memory`, so each cell has
# 64Gi left for ordinary pages. `pcpu` counts the CPUs that a VM can pin.
apiVersion: kvm.cloud.sap/v1
kind: Hypervisor
metadata:
  name: node-3
  labels:
    topology.kubernetes.io/zone: az-b
spec:
  customTraits: [CUSTOM_FAST_DISK]
status:
  domainCapabilities: { hypervisorType: kvm }
  capacity: { cpu: 16, pcpu: 48, memory: 512Gi, hugepages-1Gi: 384Gi }
  cells:
    - cellID: 0
      capacity: { cpu: 8, pcpu: 24, memory: 256Gi, hugepages-1Gi: 192Gi }
    - cellID: 1
      capacity: { cpu: 8, pcpu: 24, memory: 256Gi, hugepages-1Gi: 192Gi }
---
# A host in maintenance takes nothing new.
apiVersion: kvm.cloud.sap/v1
kind: Hypervisor
metadata:
  name: node-4
  labels:
    topology.kubernetes.io/zone: az-b
spec:
  maintenance: manual
  maintenanceReason: a fan is being replaced
status:
  domainCapabilities: { hypervisorType: kvm }
  capacity: { cpu: 32, memory: 256Gi, example.com/gpu: 4 } # any name counts as a resource
