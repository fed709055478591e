"""Times Nova's filter and weigher pass. Each line of the input asks for a round."""

import json
import sys
import time

from offline_scheduler import HostManager, a_host, a_spec

setup = json.loads(sys.stdin.readline())
hosts = [a_host(**it) for it in setup["hosts"]]

for line in sys.stdin:
    asked = json.loads(line)
    nova = HostManager(berth=asked.get("berth"))
    specs = [a_spec(setup["extraSpecs"]) for _ in range(asked["passes"])]
    start = time.process_time()
    for spec in specs:
        weighed = nova.get_weighed_hosts(nova.get_filtered_hosts(hosts, spec), spec)
        assert len(weighed) > len(hosts) / 2, "too few hosts"
    print("round", asked["serial"], (time.process_time() - start) * 1000 / len(specs), flush=True)
