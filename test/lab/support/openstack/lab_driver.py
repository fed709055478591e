"""Nova's fake hypervisor, with two NUMA cells and failures that a server's metadata asks for."""

import os
import time

from nova import context, exception, objects
from nova.virt import fake


def numa_cell(n):
    """16 shared and 16 dedicated CPUs; 96 GiB of 4K pages and 32 GiB of 2M pages."""
    shared, pinned = range(n * 32, n * 32 + 16), range(n * 32 + 16, n * 32 + 32)
    return objects.NUMACell(
        id=n,
        socket=n,
        cpuset=set(shared),
        pcpuset=set(pinned),
        pinned_cpus=set(),
        siblings=[{cpu} for cpu in (*shared, *pinned)],
        memory=131072,
        mempages=[
            objects.NUMAPagesTopology(size_kb=kb, total=gib * 2**20 // kb, used=0, reserved=0)
            for kb, gib in ((4, 96), (2048, 32))
        ],
        cpu_usage=0,
        memory_usage=0,
    )


class LabDriver(fake.FakeDriver):
    capabilities = dict(fake.FakeDriver.capabilities, supports_pcpus=True)
    vcpus, memory_mb, local_gb = 32, 262144, 2000

    def init_host(self, host):
        super().init_host(host)
        self.lab_host = host
        # Fake guests live in memory, and real ones outlive a restart of Nova.
        admin = context.get_admin_context()
        for server in objects.InstanceList.get_by_host(admin, host, expected_attrs=["flavor"]):
            if server.vm_state in ("active", "resized"):
                super().spawn(admin, server, None, [], None, {})

    def get_host_ip_addr(self):
        return "127.0.0.1"

    def get_host_uptime(self):
        return "up"

    def get_available_resource(self, nodename):
        return dict(
            super().get_available_resource(nodename),
            hypervisor_type="QEMU",
            hypervisor_version=7002000,
            disk_available_least=None,
            supported_instances=[("x86_64", "kvm", "hvm"), ("x86_64", "qemu", "hvm")],
            numa_topology=objects.NUMATopology(cells=[numa_cell(0), numa_cell(1)])._to_json(),
        )

    def update_provider_tree(self, tree, nodename, allocations=None):
        super().update_provider_tree(tree, nodename, allocations)
        inventory = tree.data(nodename).inventory
        pinned = dict(inventory["VCPU"], allocation_ratio=1.0, reserved=0)
        tree.update_inventory(nodename, dict(inventory, PCPU=pinned))

    def spawn(self, ctx, server, *args, **kwargs):
        time.sleep(float(server.metadata.get("lab_build_seconds", 0)))
        failing = server.metadata.get("lab_build_fail", "").split(",")
        if "all" in failing:
            raise exception.BuildAbortException(instance_uuid=server.uuid, reason="as asked")
        if self.lab_host in failing:
            raise exception.NovaException("this host fails the build, as asked")
        super().spawn(ctx, server, *args, **kwargs)

    def post_live_migration(self, ctx, server, block_device_info, migrate_data=None):
        self.destroy(ctx, server, None)

    def live_migration(self, ctx, server, to, done, undo, block_migration=False, migrate_data=None):
        time.sleep(float(server.metadata.get("lab_migrate_seconds", 0)))
        while "lab_migrate_waits" in server.metadata and not os.path.exists(f"go-{server.uuid}"):
            time.sleep(0.1)
        if {"all", to} & set(server.metadata.get("lab_migrate_fail", "").split(",")):
            undo(ctx, server, to, migrate_data)
        else:
            done(ctx, server, to, block_migration, migrate_data)
