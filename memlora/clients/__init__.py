"""The clients, behind one interface: their transcripts, their settings and their hooks."""

import os

from memlora.clients.claude import Claude
from memlora.clients.codex import Codex
from memlora.clients.interface import Client

CLIENTS: list[Client] = [Claude(), Codex()]


def sender_of(payload: dict[str, object]) -> Client:
    """A payload that none claims has the first client's shape, which the others copied."""
    return next((client for client in CLIENTS if client.sent(payload)), CLIENTS[0])


def names() -> list[str]:
    return [client.name for client in CLIENTS]


def named(name: str) -> Client:
    return CLIENTS[names().index(name)]


def last_unreported() -> int:
    """Return, in milliseconds, when a transcript was last written that no hook may report."""
    return int(1000 * max(client.last_unreported() for client in CLIENTS))


def calling_session() -> str:
    """Return the session that started this process, where its client tells."""
    return next(filter(None, (os.environ.get(each.session_variable) for each in CLIENTS)), "")
