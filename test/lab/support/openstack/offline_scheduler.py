"""Nova's real filters, weighers and draw, over hosts that need no database or compute service."""

import random
import types
import uuid

import nova.conf
from nova import objects

objects.register_all()

from nova import context  # noqa: E402
from nova.pci.stats import PciDeviceStats  # noqa: E402
from nova.scheduler import host_manager, manager  # noqa: E402
from oslo_utils import timeutils  # noqa: E402

from berth_nova import scheduler as plugin  # noqa: E402

CONF = nova.conf.CONF


class HostManager(host_manager.HostManager):
    """Takes settings of `[filter_scheduler]`, and of `[berth]` to enable the plugin."""

    def __init__(self, site=None, berth=None):
        CONF.reset()
        CONF([], project="nova", default_config_files=[], default_config_dirs=[])
        CONF.set_override("service_down_time", 86400)
        override("filter_scheduler", {"track_instance_changes": False, **(site or {})})
        if berth:
            own = CONF.filter_scheduler
            override("berth", berth)
            enabling = {
                "available_filters": [*own.available_filters, f"{plugin.__name__}.BerthFilter"],
                "enabled_filters": [*own.enabled_filters, "BerthFilter"],
                "weight_classes": [*own.weight_classes, f"{plugin.__name__}.BerthWeigher"],
            }
            override("filter_scheduler", enabling)
        super().__init__()

    def refresh_cells_caches(self):
        pass

    def _init_aggregates(self):
        pass

    def batch(self, hosts, spec, count, seed):
        """The order of the nodes for each server of one request, as `_schedule` carries it on."""
        random.seed(seed)
        scheduler = types.SimpleNamespace(host_manager=self)
        orders = []
        for index in range(count):
            hosts = manager.SchedulerManager._get_sorted_hosts(scheduler, spec, hosts, index)
            orders.append([it.nodename for it in hosts])
            if not hosts:
                break
            hosts[0].consume_from_request(spec)
        return orders


def override(group, values):
    for name, value in values.items():
        CONF.set_override(name, value, group)


def a_host(host, node=None, cpus=32, used_cpus=0, mib=131072, used_mib=0, failed_builds=0):
    state = host_manager.HostState(host, node or host, None)
    state.vcpus_total, state.vcpus_used = cpus, used_cpus
    state.total_usable_ram_mb, state.free_ram_mb = mib, mib - used_mib
    state.total_usable_disk_gb, state.free_disk_mb = 2000, 2000 * 1024
    state.cpu_allocation_ratio, state.ram_allocation_ratio = 4.0, 1.0
    state.hypervisor_type, state.hypervisor_version = "QEMU", 7002000
    state.supported_instances = [["x86_64", "kvm", "hvm"]]
    state.pci_stats = PciDeviceStats(None)
    state.metrics = objects.MonitorMetricList()
    state.stats, state.failed_builds = {}, failed_builds
    now = timeutils.utcnow()
    state.service = {"host": host, "disabled": False, "last_seen_up": now, "created_at": now}
    return state


def a_spec(extra_specs=None, hints=None):
    flavor = objects.Flavor(
        name="small",
        vcpus=2,
        memory_mb=4096,
        root_gb=20,
        ephemeral_gb=0,
        swap=0,
        extra_specs=extra_specs or {},
    )
    unset = "ignore_hosts force_hosts force_nodes requested_destination instance_group"
    return objects.RequestSpec(
        context.RequestContext("user", "project", is_admin=False),
        instance_uuid=str(uuid.uuid4()),
        project_id="project",
        num_instances=1,
        flavor=flavor,
        image=objects.ImageMeta(properties=objects.ImageMetaProps()),
        scheduler_hints=hints or {},
        **dict.fromkeys([*unset.split(), "numa_topology", "pci_requests", "availability_zone"]),
    )
