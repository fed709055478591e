"""For each case on a line of the input, prints the orders that Nova comes to under each seed."""

import json
import logging
import sys

from offline_scheduler import HostManager, a_host, a_spec

logging.disable()

for line in sys.stdin:
    case = json.loads(line)
    nova = HostManager(case.get("site"), case.get("berth"))
    orders = [
        nova.batch(
            [a_host(**it) for it in case["hosts"]],
            a_spec(hints=case.get("hints")),
            case.get("servers", 1),
            seed,
        )
        for seed in range(case.get("seeds", 1))
    ]
    print("case", case["serial"], json.dumps(orders), flush=True)
