import copy
import json
from types import SimpleNamespace

import pytest

from berth_nova.ranking import scores
from berth_nova.wire import DATA, Candidate, Move, request_body

NODES = [
    Candidate("ironic", "n1", 3.0),
    Candidate("kvm", "kvm.example", 2.0),
    Candidate("ironic", "n2", 1.0),
    Candidate("ironic", "n3", 1.0),
]


def sent(move=None, **fields):
    return json.loads(request_body({DATA: fields}, None, NODES, move))


def test_no_secret_is_sent_and_novas_own_objects_are_untouched():
    cell = {"name": "cell1", "database_connection": "SECRET", "transport_url": "SECRET"}
    spec = {
        DATA: {
            "requested_destination": {DATA: {"cell": {DATA: cell}}},
            "image": {DATA: {"direct_url": "SECRET"}},
        }
    }
    before = copy.deepcopy(spec)
    context = SimpleNamespace(request_id="req-1", auth_token="SECRET", service_token="SECRET")
    body = request_body(spec, context, NODES)
    assert b"SECRET" not in body
    assert b"cell1" in body
    assert json.loads(body)["context"]["request_id"] == "req-1"
    assert spec == before


@pytest.mark.parametrize(
    ("migration_type", "hint", "flags"),
    [
        ("live-migration", "live_migrate", ["live"]),
        ("resize", "resize", ["resize"]),
        ("migration", "resize", ["resize"]),
        ("evacuation", "evacuate", []),
    ],
)
def test_a_move_is_labelled(migration_type, hint, flags):
    body = sent(Move(migration_type, "a", "a.example"), scheduler_hints=None)
    assert body["spec"][DATA]["scheduler_hints"] == {
        "_nova_check_type": [hint],
        "source_host": ["a"],
        "source_node": ["a.example"],
    }
    assert [name for name, value in body.items() if value is True] == flags


def test_an_unknown_kind_of_move_is_not():
    assert sent(Move("teleport", "a", "a"))["spec"][DATA]["scheduler_hints"] == {}


def test_a_rebuild_keeps_novas_label():
    assert sent(scheduler_hints={"_nova_check_type": ["rebuild"]})["rebuild"]


def test_a_user_cannot_name_a_source():
    body = sent(scheduler_hints={"source_host": ["a"], "group": ["g"]})
    assert body["spec"][DATA]["scheduler_hints"] == {"group": ["g"]}


def test_a_host_weighs_what_its_best_node_does():
    assert sent()["weights"] == {"ironic": 3.0, "kvm": 2.0}


def test_a_pipeline_is_named_only_if_set():
    assert "pipeline" not in sent()
    assert json.loads(request_body({DATA: {}}, None, NODES, pipeline="pack"))["pipeline"] == "pack"


def test_scores_follow_berth_between_hosts_and_nova_within_one():
    assert scores(["kvm", "ironic"], NODES) == {
        ("kvm", "kvm.example"): 3,
        ("ironic", "n1"): 2,
        ("ironic", "n2"): 1,
        ("ironic", "n3"): 1,
    }
    assert scores(["kvm"], NODES) == {("kvm", "kvm.example"): 1}
