"""What Berth is told about a request, and what it never is."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

DATA = "nova_object.data"

# A cell's two addresses hold passwords, and an image's location can.
SECRET_FIELDS = frozenset({"database_connection", "transport_url", "direct_url"})

# Named one by one, since a context also holds tokens and each release may add fields.
CONTEXT_FIELDS = (
    "request_id",
    "global_request_id",
    "project_id",
    "project_name",
    "project_domain_id",
    "user_id",
)

CHECK_TYPES = {
    "live-migration": "live_migrate",
    "resize": "resize",
    "migration": "resize",
    "evacuation": "evacuate",
}


@dataclass(frozen=True)
class Candidate:
    """One compute node, with what the site's own weighers make of it."""

    host: str
    node: str
    weight: float


@dataclass(frozen=True)
class Move:
    migration_type: str
    source_host: str
    source_node: str


def request_body(
    spec: Mapping[str, Any],
    context: object,
    candidates: Sequence[Candidate],
    move: Move | None = None,
    pipeline: str | None = None,
) -> bytes:
    """`spec` is a RequestSpec's primitive, and `candidates` are in Nova's order, best first."""
    sent = _without_secrets(spec)
    hints = _hints(sent[DATA].get("scheduler_hints") or {}, move)
    sent[DATA]["scheduler_hints"] = hints
    kind = (hints.get("_nova_check_type") or [""])[0]
    body = {
        "spec": sent,
        "context": {name: getattr(context, name, None) for name in CONTEXT_FIELDS},
        "hosts": [{"host": it.host, "hypervisor_hostname": it.node} for it in candidates],
        # A host with several nodes weighs what its best one does.
        "weights": {it.host: it.weight for it in reversed(candidates)},
        "rebuild": kind == "rebuild",
        "resize": kind == "resize",
        "live": kind == "live_migrate",
        "vmware": False,
        **({"pipeline": pipeline} if pipeline else {}),
    }
    return json.dumps(body, separators=(",", ":"), allow_nan=False).encode()


def _hints(given: Mapping[str, list[str]], move: Move | None) -> dict[str, list[str]]:
    # Users choose hints freely, so a source is believed only from Nova's own records.
    hints = {key: it for key, it in given.items() if key not in ("source_host", "source_node")}
    if move and move.migration_type in CHECK_TYPES:
        hints["_nova_check_type"] = [CHECK_TYPES[move.migration_type]]
        hints["source_host"] = [move.source_host]
        hints["source_node"] = [move.source_node]
    return hints


def _without_secrets(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {
            key: _without_secrets(it)
            for key, it in value.items()
            if key not in SECRET_FIELDS and key != "nova_object.changes"
        }
    if isinstance(value, (list, tuple, set, frozenset)):
        return [_without_secrets(it) for it in value]
    return value
