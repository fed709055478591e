"""capacity_filters.py cinder|manila

Reads [{capabilities, specs, snapshot}] and prints, for each, the largest size in GiB that the
service's own CapacityFilter lets onto that pool. The two cannot share a process, as they
register the same options.
"""

import datetime
import importlib
import json
import logging
import sys

LIMIT_GIB = 2**20


def cinder():
    importlib.import_module("cinder.objects").register_all()
    importlib.import_module("cinder.volume.driver")  # It registers the default ratio.
    from cinder.scheduler.filters.capacity_filter import CapacityFilter
    from cinder.scheduler.host_manager import PoolState

    def judge(capabilities, specs, snapshot):
        pool = PoolState("host@backend", None, None, "pool")
        pool.update_from_volume_capability(capabilities)
        wish = {"volume_type": {"extra_specs": specs}, "vol_exists_on": "elsewhere"}
        return lambda size: CapacityFilter().backend_passes(pool, {**wish, "size": size})

    return judge


def manila():
    importlib.import_module("manila.share.driver")  # It registers the default ratio.
    from manila.scheduler.filters.capacity import CapacityFilter
    from manila.scheduler.host_manager import PoolState

    def judge(capabilities, specs, snapshot):
        pool = PoolState("host@backend", None, "pool")
        pool.update_from_share_capability(capabilities)
        wish = {"share_type": {"extra_specs": specs}, "snapshot_id": snapshot}
        return lambda size: CapacityFilter().host_passes(pool, {**wish, "size": size})

    return judge


def largest(passes):
    low, high = 0, LIMIT_GIB
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if passes(middle) else (low, middle - 1)
    return low


judge = {"cinder": cinder, "manila": manila}[sys.argv[1]]()
logging.disable()
cases = json.load(sys.stdin)
for case in cases:
    case["capabilities"]["timestamp"] = datetime.datetime.now()
print(json.dumps([largest(judge(**case)) for case in cases]))
