import ssl
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
import trustme

from berth_nova.client import Answer, BadRequest, Client, NoAnswer, Settings


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        berth = self.server
        self.rfile.read(int(self.headers["Content-Length"]))
        berth.calls.append((self.path, self.headers["Authorization"]))
        self.send_response(berth.status)
        for name, value in berth.headers.items():
            self.send_header(name, value)
        self.end_headers()
        try:
            while berth.trickles:
                self.wfile.write(b" ")
                time.sleep(0.01)
            self.wfile.write(berth.body)
        except OSError:
            berth.hung_up.set()


@pytest.fixture
def berth():
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.headers, server.body = 200, {}, b'{"hosts": ["b", "a", "b"]}'
        server.calls, server.trickles, server.hung_up = [], False, threading.Event()
        server.url = f"http://127.0.0.1:{server.server_port}"
        yield server
        server.trickles = False


def ask(berth, **settings):
    threading.Thread(target=berth.serve_forever, args=(0.01,), daemon=True).start()
    try:
        client = Client(Settings(**{"url": berth.url, "timeout": 30, **settings}))
        return client.ask(b"{}", ["a", "b", "c"])
    finally:
        berth.shutdown()


def test_reads_the_order_and_the_headers(berth):
    assert ask(berth) == Answer(["b", "a"], None, shadow=False)
    berth.headers = {"berth-decision-id": "d1", "berth-shadow": "true"}
    assert ask(berth) == Answer(["b", "a"], "d1", shadow=True)


def test_an_empty_list_is_an_answer(berth):
    berth.body = b'{"hosts": []}'
    assert ask(berth).hosts == []


@pytest.mark.parametrize("path", ["/berth", "/berth/", "/berth/scheduler/nova/external"])
def test_the_url_may_have_a_prefix_or_the_whole_route(berth, path):
    ask(berth, url=berth.url + path)
    assert berth.calls == [("/berth/scheduler/nova/external", None)]


@pytest.mark.parametrize(
    "body",
    [b"", b"<html>", b"\xff", b"[]", b"{}", b'{"hosts":"a"}', b'{"hosts":[1]}', b'{"hosts":["z"]}'],
)
def test_anything_but_offered_hosts_is_no_answer(berth, body):
    berth.body = body
    with pytest.raises(NoAnswer, match="the answer"):
        ask(berth)


@pytest.mark.parametrize("status", [307, 400, 401, 403, 404, 413, 500, 503])
def test_another_status_is_neither_followed_nor_retried(berth, status):
    berth.status, berth.headers = status, {"Location": berth.url}
    with pytest.raises(NoAnswer, match=f"HTTP {status}") as caught:
        ask(berth)
    assert isinstance(caught.value, BadRequest) == (status in (400, 413))
    assert len(berth.calls) == 1


def test_the_deadline_covers_an_answer_that_never_pauses_or_ends(berth):
    berth.trickles = True
    with pytest.raises(NoAnswer, match="no answer within 1 s"):
        ask(berth, timeout=1)
    assert berth.hung_up.wait(30)


def test_the_token_file_wins(berth, tmp_path):
    (tmp_path / "token").write_text("from-file\n")
    ask(berth, token="inline")
    ask(berth, token="inline", token_file=str(tmp_path / "token"))
    assert [token for _, token in berth.calls] == ["Bearer inline", "Bearer from-file"]


def test_a_missing_token_file_is_named(berth, tmp_path):
    with pytest.raises(NoAnswer, match="token_file cannot be read"):
        ask(berth, token_file=str(tmp_path / "absent"))


def test_a_malformed_token_is_not_quoted(berth):
    with pytest.raises(NoAnswer, match="one word") as caught:
        ask(berth, token="SECRET scheduler\nmore")
    assert "SECRET" not in str(caught.value)


def test_tls_needs_the_right_authority_and_name(berth, tmp_path):
    authority, tls = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    ca_file, url = str(tmp_path / "ca.pem"), berth.url.replace("http", "https")
    authority.cert_pem.write_to_path(ca_file)
    berth.socket = tls.wrap_socket(berth.socket, server_side=True)

    authority.issue_cert("other.example").configure_cert(tls)
    with pytest.raises(NoAnswer, match="mismatch"):
        ask(berth, url=url, ca_file=ca_file)
    authority.issue_cert("127.0.0.1").configure_cert(tls)
    with pytest.raises(NoAnswer, match="CERTIFICATE_VERIFY_FAILED"):
        ask(berth, url=url)
    assert ask(berth, url=url, ca_file=ca_file).hosts == ["b", "a"]


@pytest.mark.parametrize(
    ("settings", "option"),
    [
        (Settings("127.0.0.1:1"), "url"),
        (Settings("http://user:SECRET@127.0.0.1:1"), "url"),
        (Settings("https://127.0.0.1:1", ca_file="absent.pem"), "ca_file"),
    ],
)
def test_a_bad_setting_is_named_at_the_start(settings, option):
    with pytest.raises(ValueError, match=rf"\[berth\] {option}") as caught:
        Client(settings)
    assert "SECRET" not in str(caught.value)
