// A stand-in for Prometheus in a process of its own, so that it does not hold up the client.
// The query is the number of VMs, whose series have the labels of vROps.
import { startPrometheusDouble } from "../test/support/prometheus-double.ts";
import { hostName } from "./fleet.ts";

function* vms(count: number) {
  for (let vm = 0; vm < count; vm++) {
    const labels = {
      __name__: "vrops_virtualmachine_cpu_demand_ratio",
      cluster: `productionbb${vm % 200}`,
      cluster_type: "controlplane",
      collector: `vrops-exporter-vc-a-${vm % 8}`,
      datacenter: "region-1a",
      hostsystem: hostName(vm % 1000),
      instance_uuid: `dddddddd-0000-4000-8000-${`${vm}`.padStart(12, "0")}`,
      internal_name: `vm-${1_000_000 + vm}`,
      job: "vrops-exporter",
      project: `${vm % 2000}`.padStart(32, "f"),
      prometheus: "vmware-monitoring/vmware-vc-a",
      region: "region-1",
      vccluster: `productionbb${vm % 200}`,
      vcenter: `vc-a-${vm % 8}`,
      virtualmachine: `application-server-${vm}.example.internal`,
    };
    yield { labels, at: (time: number) => ((vm * 7919 + time) % 9973) / 10_000 };
  }
}

const { url } = await startPrometheusDouble((query) => vms(Number(query)));
console.log(`prometheus at ${url}`);
