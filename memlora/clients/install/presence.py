"""Is memlora set up here? Hooks ask, so this reads no further than a file's bytes."""

import os

from memlora.clients import CLIENTS
from memlora.clients.interface import Client
from memlora.project import Project


def has_hooks(client: Client, folder: str) -> bool:
    return b"memlora hook " in _content(folder, client.hooks_file)


def has_server(client: Client, folder: str) -> bool:
    content = _content(folder, client.server_file)
    return b"memlora" in content and b"mcp-serve" in content


def is_registered(folder: str) -> bool:
    return any(has_hooks(client, folder) or has_server(client, folder) for client in CLIENTS)


def is_set_up(project: Project) -> bool:
    """A project keeps its id after `uninstall`, so only the clients' settings can tell."""
    return is_registered(project.root) or is_registered(project.main)


def _content(folder: str, name: str) -> bytes:
    path = os.path.join(folder, name)
    if not os.path.isfile(path):
        return b""
    with open(path, "rb") as file:
        return file.read()
