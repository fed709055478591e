"""Finds out why a server is being moved. Stock Nova tells its scheduler of rebuilds only."""

from __future__ import annotations

from nova import context, objects
from nova.scheduler import utils
from oslo_log import log

from berth_nova.wire import Move

LOG = log.getLogger(__name__)


def move_of(spec: objects.RequestSpec) -> Move | None:
    """The migration that this request is for. Its row exists before the scheduler is asked."""
    target = spec.requested_destination if "requested_destination" in spec else None
    if utils.request_is_rebuild(spec) or not target or "cell" not in target or not target.cell:
        return None
    waiting = {"instance_uuid": spec.instance_uuid, "status": ["accepted", "pre-migrating"]}
    try:
        with context.target_cell(context.get_admin_context(), target.cell) as cell:
            migrations = objects.MigrationList.get_by_filters(cell, waiting)
            if not migrations:
                return None
            server = objects.Instance.get_by_uuid(cell, spec.instance_uuid, expected_attrs=[])
    except Exception as error:
        # Berth still sees that it is a move. The error's text could hold the database's address.
        LOG.warning("Berth is not told the kind of this move: %s", type(error).__name__)
        return None
    if not server.host:
        return None
    newest = max(migrations, key=lambda it: it.id)
    return Move(newest.migration_type, server.host, server.node or server.host)
