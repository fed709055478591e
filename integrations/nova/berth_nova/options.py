"""The `[berth]` section of nova.conf."""

from __future__ import annotations

from oslo_config import cfg

GROUP = "berth"

OPTIONS = [
    cfg.URIOpt(
        "url", schemes=["http", "https"], help="Berth's address, such as https://berth:8080."
    ),
    cfg.StrOpt("token_file", help="A file with the token alone. It is read for every call."),
    cfg.StrOpt("token", secret=True, help="The token, if there is no token_file."),
    cfg.StrOpt("ca_file", help="The PEM certificates to trust, in place of the system's."),
    cfg.FloatOpt("timeout", default=1.0, min=0.01, help="Seconds for the whole call."),
    cfg.StrOpt(
        "on_failure",
        default="fallback",
        choices=["fallback", "refuse"],
        help="Without an answer: keep Nova's own choice, or find no valid host.",
    ),
    cfg.IntOpt("breaker_failures", default=3, min=1, help="Failures in a row that stop the calls."),
    cfg.FloatOpt("breaker_seconds", default=10.0, min=0, help="How long the calls then stop."),
    cfg.StrOpt("pipeline", help="The pipeline to ask for. By default Berth chooses."),
]


def list_opts() -> list[tuple[str, list[cfg.Opt]]]:
    """For oslo-config-generator and oslo-config-validator."""
    return [(GROUP, OPTIONS)]
