"""Turns Berth's list of hosts into a score for each node."""

from __future__ import annotations

from collections.abc import Sequence

from berth_nova.wire import Candidate


def scores(answer: Sequence[str], candidates: Sequence[Candidate]) -> dict[tuple[str, str], int]:
    """Higher is better, and a vetoed node has none.

    Berth ranks hosts. The nodes behind one host, as with Ironic, keep Nova's order and its ties.
    """
    place = {host: at for at, host in enumerate(answer)}
    merit = {
        (it.host, it.node): (-place[it.host], it.weight) for it in candidates if it.host in place
    }
    score = {level: at for at, level in enumerate(sorted(set(merit.values())), start=1)}
    return {node: score[level] for node, level in merit.items()}
