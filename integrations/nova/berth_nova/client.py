"""One call to Berth's Nova route, under one deadline."""

from __future__ import annotations

import contextlib
import http.client
import json
import queue
import re
import socket
import ssl
import threading
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

ROUTE = "/scheduler/nova/external"
MAX_ANSWER_BYTES = 32 * 2**20


class NoAnswer(Exception):
    """Berth gave nothing usable. The message holds no secret."""


class BadRequest(NoAnswer):
    """Berth works, but cannot read this one request."""


@dataclass(frozen=True)
class Answer:
    hosts: list[str]
    # None if Berth, in shadow mode, let the call through while it was not ready.
    decision_id: str | None
    shadow: bool


@dataclass(frozen=True)
class Reply:
    status: int
    headers: http.client.HTTPMessage
    body: bytes


@dataclass(frozen=True)
class Settings:
    url: str
    timeout: float = 1.0
    token: str | None = field(default=None, repr=False)
    token_file: str | None = None
    ca_file: str | None = None


class Client:
    """Follows no redirect and uses no proxy, so the token goes to `url` alone."""

    def __init__(self, settings: Settings) -> None:
        url = urlsplit(settings.url)
        if url.scheme not in ("http", "https") or not url.hostname or "@" in url.netloc:
            raise ValueError("[berth] url must look like https://HOST:PORT, with no user in it")
        self._settings = settings
        self._address = url.netloc
        self._path = url.path.rstrip("/").removesuffix(ROUTE) + ROUTE
        self._tls = _trusting(settings.ca_file) if url.scheme == "https" else None

    def ask(self, body: bytes, offered: Collection[str]) -> Answer:
        """Raises NoAnswer, unless the answer names offered hosts only."""
        return _read(self._post(body), offered)

    def _headers(self) -> dict[str, str]:
        headers = {"Content-Type": "application/json", "User-Agent": "berth-nova"}
        token = self._settings.token
        if self._settings.token_file:
            try:
                token = Path(self._settings.token_file).read_text("latin-1").strip()
            except OSError as error:
                raise NoAnswer(f"[berth] token_file cannot be read: {error}") from None
        if not token:
            return headers
        # http.client would quote a malformed header in its error.
        if not re.fullmatch(r"[!-~]+", token):
            raise NoAnswer("the token must be one word of printable ASCII")
        return {**headers, "Authorization": f"Bearer {token}"}

    def _post(self, body: bytes) -> Reply:
        headers, timeout = self._headers(), self._settings.timeout
        connection = (
            http.client.HTTPSConnection(self._address, timeout=timeout, context=self._tls)
            if self._tls
            else http.client.HTTPConnection(self._address, timeout=timeout)
        )
        exchange = _Exchange(connection)
        # A socket's timeout bounds neither the name lookup nor an answer that trickles in.
        # Under eventlet this is a green thread.
        threading.Thread(target=exchange.run, args=(self._path, body, headers), daemon=True).start()
        try:
            outcome = exchange.outcome.get(timeout=timeout)
        except queue.Empty:
            exchange.abandon()
            outcome = socket.timeout()
        if isinstance(outcome, socket.timeout):
            raise NoAnswer(f"no answer within {timeout:g} s")
        if isinstance(outcome, Exception):
            raise NoAnswer(f"{type(outcome).__name__}: {outcome}")
        return outcome


class _Exchange:
    """A POST that another thread can give up on."""

    def __init__(self, connection: http.client.HTTPConnection) -> None:
        self.outcome: queue.Queue[Reply | Exception] = queue.Queue()
        self._connection = connection
        self._socket: socket.socket | None = None
        self._abandoned = False

    def run(self, path: str, body: bytes, headers: dict[str, str]) -> None:
        try:
            with contextlib.closing(self._connection) as connection:
                connection.connect()
                self._socket = connection.sock
                # Asking late would claim room for a choice that nobody follows.
                if self._abandoned:
                    return
                connection.request("POST", path, body, headers)
                with connection.getresponse() as response:
                    content = response.read(MAX_ANSWER_BYTES)
                    self.outcome.put(Reply(response.status, response.headers, content))
        except Exception as error:
            self.outcome.put(error)

    def abandon(self) -> None:
        self._abandoned = True
        if self._socket:
            with contextlib.suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)


def _trusting(ca_file: str | None) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=ca_file)
    except OSError as error:
        raise ValueError(f"[berth] ca_file {ca_file} cannot be used: {error}") from None


def _read(reply: Reply, offered: Collection[str]) -> Answer:
    if reply.status in (401, 403):
        raise NoAnswer(f"HTTP {reply.status}: Berth wants a token with the role scheduler")
    if reply.status != 200:
        kind = BadRequest if reply.status in (400, 413) else NoAnswer
        raise kind(f"HTTP {reply.status}: {reply.body[:300].decode(errors='replace')!r}")
    try:
        hosts = json.loads(reply.body)["hosts"]
    except (ValueError, LookupError, TypeError):
        hosts = None
    if not isinstance(hosts, list) or not all(isinstance(name, str) for name in hosts):
        raise NoAnswer("the answer is not a list of hosts")
    if not set(hosts) <= set(offered):
        raise NoAnswer("the answer names a host that was not offered")
    return Answer(
        hosts=list(dict.fromkeys(hosts)),
        decision_id=reply.headers.get("Berth-Decision-Id"),
        shadow=reply.headers.get("Berth-Shadow", "").strip().lower() == "true",
    )
