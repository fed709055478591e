"""Nova's conductor, scheduler, computes and API in one process, which needs no message broker."""

import nova.monkey_patch  # noqa: F401

# isort: split
import os
import sys

from keystoneauth1.identity.base import BaseIdentityPlugin
from nova import objects
from oslo_log import log

objects.register_all()

import lab_driver  # noqa: E402
from nova import config, context, service  # noqa: E402
from nova.conf import CONF  # noqa: E402
from nova.objects import host_mapping  # noqa: E402

# Nova looks for drivers under nova.virt only.
sys.modules["nova.virt.lab"] = lab_driver
# With short-lived tokens, the default of two minutes would mean a login for every call.
BaseIdentityPlugin.MIN_TOKEN_LIFE_SECONDS = 2

config.parse_args(sys.argv)
log.setup(CONF, "nova")
computes = [("nova-compute", host) for host in os.environ["LAB_HOSTS"].split(",")]
running = []
for binary, host in [("nova-conductor", None), ("nova-scheduler", None), *computes]:
    running.append(service.Service.create(binary=binary, host=host))
    running[-1].start()
host_mapping.discover_hosts(context.get_admin_context())
api = service.WSGIService("osapi_compute")
api.start()
print("nova ready", flush=True)
api.wait()
