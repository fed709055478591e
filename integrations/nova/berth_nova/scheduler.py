"""The two classes that nova.conf names.

The filter asks Berth, drops what it vetoes, and notes a score on each host that is left. The
weigher hands Nova that score. Where Berth is not followed, the filter returns the hosts as they
came and every score is 0, so Nova's weights, ties and draws are those of a Nova without Berth.
"""

from __future__ import annotations

from collections.abc import Iterable

import nova.conf
from nova import objects
from nova.scheduler import filters, utils, weights
from nova.scheduler.host_manager import HostState
from oslo_log import log

from berth_nova import options
from berth_nova.breaker import Breaker
from berth_nova.client import Answer, BadRequest, Client, NoAnswer, Settings
from berth_nova.moves import move_of
from berth_nova.ranking import scores
from berth_nova.wire import Candidate, request_body

LOG = log.getLogger(__name__)
CONF = nova.conf.CONF
CONF.register_opts(options.OPTIONS, group=options.GROUP)


class BerthWeigher(weights.BaseHostWeigher):  # type: ignore[misc]
    def _weigh_object(self, host: HostState, spec: objects.RequestSpec) -> int:
        return getattr(host, "berth_score", 0)

    def weight_multiplier(self, host: HostState) -> float:
        # Nova scales the scores to 0..1. Among 100,000 hosts, one place must still outvote the
        # site's weighers, which Berth has already heard and which reach millions.
        return 1e18


class BerthFilter(filters.BaseHostFilter):  # type: ignore[misc]
    RUN_ON_REBUILD = True

    def __init__(self) -> None:
        own = CONF.berth
        if not own.url:
            raise ValueError("BerthFilter is enabled, so [berth] url must be set")
        self._client = Client(
            Settings(own.url, own.timeout, own.token, own.token_file, own.ca_file)
        )
        self._breaker = Breaker(own.breaker_failures, own.breaker_seconds)
        self._handler = weights.HostWeightHandler()
        classes = self._handler.get_matching_classes(CONF.filter_scheduler.weight_classes)
        self._site_weighers = [it() for it in classes if not issubclass(it, BerthWeigher)]
        _check_setup(has_weigher=len(self._site_weighers) < len(classes))

    def filter_all(self, hosts: Iterable[HostState], spec: objects.RequestSpec) -> list[HostState]:
        offered = list(hosts)
        # The servers of one batch share their HostStates.
        for host in offered:
            host.berth_score = 0
        if not offered:
            return offered
        if not self._breaker.admits():
            return _unanswered(offered, spec, "the circuit breaker is open")
        try:
            candidates = self._weighed(offered, spec)
            answer = self._ask(spec, candidates)
        except NoAnswer as error:
            why = str(error)
        except Exception as error:
            LOG.exception("The request to Berth could not be made")
            why = type(error).__name__
        else:
            return _answered(offered, spec, candidates, answer)
        # Inside an except block, oslo.log would add the same cause to the line once more.
        return _unanswered(offered, spec, why)

    def _weighed(self, hosts: list[HostState], spec: objects.RequestSpec) -> list[Candidate]:
        weighed = self._handler.get_weighed_objects(self._site_weighers, hosts, spec)
        return [Candidate(it.obj.host, it.obj.nodename, it.weight) for it in weighed]

    def _ask(self, spec: objects.RequestSpec, candidates: list[Candidate]) -> Answer:
        body = request_body(
            spec.obj_to_primitive(), spec._context, candidates, move_of(spec), CONF.berth.pipeline
        )
        try:
            answer = self._client.ask(body, [it.host for it in candidates])
        except BadRequest:
            # Or one user's odd requests would switch Berth off for everybody.
            raise
        except NoAnswer:
            if self._breaker.failed():
                seconds = CONF.berth.breaker_seconds
                LOG.error("Berth's circuit breaker opened: one call every %g s", seconds)
            raise
        if self._breaker.succeeded():
            LOG.info("Berth's circuit breaker closed")
        return answer


def _answered(
    offered: list[HostState], spec: objects.RequestSpec, candidates: list[Candidate], answer: Answer
) -> list[HostState]:
    decision = f"Berth decision {answer.decision_id or '(not recorded)'} for {spec.instance_uuid}"
    if answer.shadow:
        LOG.info("%s: shadow mode, Nova chooses", decision)
        return offered
    score = scores(answer.hosts, candidates)
    kept = [host for host in offered if (host.host, host.nodename) in score]
    for host in kept:
        host.berth_score = score[host.host, host.nodename]
    first = answer.hosts[0] if answer.hosts else "none"
    LOG.info("%s: kept %d of %d hosts, first %s", decision, len(kept), len(offered), first)
    return kept


def _unanswered(offered: list[HostState], spec: objects.RequestSpec, why: str) -> list[HostState]:
    # Refusing a rebuild would put a working server in ERROR.
    refuses = CONF.berth.on_failure == "refuse" and not utils.request_is_rebuild(spec)
    outcome = "refusing" if refuses else "Nova chooses"
    LOG.warning("No Berth decision for %s, %s: %s", spec.instance_uuid, outcome, why)
    return [] if refuses else offered


def _check_setup(has_weigher: bool) -> None:
    """Each of these makes Nova pick another host than the one that Berth holds room on."""
    site = CONF.filter_scheduler
    if not has_weigher:
        LOG.warning("Berth's order is ignored: add %s.BerthWeigher to weight_classes", __name__)
    if site.enabled_filters[-1:] != ["BerthFilter"]:
        LOG.warning("BerthFilter should be the last of enabled_filters")
    if site.host_subset_size > 1:
        LOG.warning("Outside shadow mode, set host_subset_size to 1 to get Berth's first choice")
