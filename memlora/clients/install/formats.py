"""How our part goes into each kind of file, and comes out again.

Text arrives with plain newlines, and is empty for a missing file. ValueError means that the file
cannot be understood.
"""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

import tomlkit
from tomlkit.items import InlineTable

from memlora.clients.install.json_settings import SERVER
from memlora.clients.install.json_text import rewrite
from memlora.clients.install.launcher import Launcher
from memlora.clients.records import Record, mapping, sequence
from memlora.locations import memlora_home

# Codex gives a server none of these unless they are named.
_PASSED_ON = ["CLAUDE_CONFIG_DIR", "CODEX_HOME", "MEMLORA_DISABLE", "MEMLORA_MODELS"]


class Format(Protocol):
    def add(self, text: str, launcher: Launcher) -> str: ...

    def remove(self, text: str, keep: Collection[str]) -> str:
        """Take our part out, and whatever held only that, unless `keep` names it."""

    def empty_parts(self, text: str) -> list[str]:
        """Name the parts that `remove` could mistake for ours. The whole file's name is ""."""
        return [] if text.strip() else [""]


@dataclass(frozen=True)
class Json(Format):
    put_in: Callable[[Record, Launcher], None]
    take_out: Callable[[Record], None]

    def add(self, text: str, launcher: Launcher) -> str:
        settings = parse_json(text)
        self.put_in(settings, launcher)
        return rewrite(text if text.strip() else "{}", settings)

    def remove(self, text: str, keep: Collection[str]) -> str:
        before, after = parse_json(text), parse_json(text)
        self.take_out(after)
        if after == before:
            return text
        _prune(before, after, keep, "/")
        return rewrite(text, after) if after or "/" in keep else ""

    def empty_parts(self, text: str) -> list[str]:
        return list(_empty_paths(parse_json(text), "/")) if text.strip() else [""]


def parse_json(text: str) -> Record:
    settings = json.loads(text) if text.strip() else {}
    if not isinstance(settings, dict):
        raise ValueError("it must hold a JSON object")
    return settings


def _empty_paths(value: Any, path: str) -> Iterator[str]:
    if value in ({}, []):
        yield path
    elif isinstance(value, dict):
        for key, child in value.items():
            yield from _empty_paths(child, f"{path}{key}/")


def _prune(before: Record, after: Record, keep: Collection[str], path: str) -> None:
    for key in [key for key in after if after[key] != before[key]]:
        if isinstance(after[key], dict):
            _prune(before[key], after[key], keep, f"{path}{key}/")
        if after[key] in ({}, []) and f"{path}{key}/" not in keep:
            del after[key]


class CodexConfig(Format):
    def add(self, text: str, launcher: Launcher) -> str:
        document = tomlkit.parse(text)
        servers = _table(document, "mcp_servers", tomlkit.table(is_super_table=True))
        # After `mcp_servers.x = ...`, a table with a header would swallow the keys that follow.
        is_dotted = any(k and k.key == "mcp_servers" and k.is_dotted() for k, _ in document.body)
        is_inline = is_dotted or isinstance(servers, InlineTable)
        server = _table(servers, SERVER, tomlkit.inline_table() if is_inline else tomlkit.table())
        program, *arguments = launcher.words
        server["command"] = program
        if launcher.is_shared:
            server["args"] = [*arguments, "mcp-serve"]
            mapping(server.get("env")).pop("MEMLORA_HOME", None)
        else:
            server["args"] = [*arguments, "mcp-serve", str(launcher.root)]
            _table(server, "env", tomlkit.inline_table())["MEMLORA_HOME"] = memlora_home()
        named = sequence(server.get("env_vars"))
        wanted = [*_PASSED_ON, "MEMLORA_HOME"] if launcher.is_shared else _PASSED_ON
        if lacking := [name for name in wanted if name not in named]:
            server["env_vars"] = [*named, *lacking]
        return tomlkit.dumps(document)

    def remove(self, text: str, keep: Collection[str]) -> str:
        document = tomlkit.parse(text)
        _table(document, "mcp_servers", tomlkit.table(is_super_table=True)).pop(SERVER, None)
        return tomlkit.dumps(document)


def _table(parent: Any, key: str, empty: Any) -> Any:
    if key not in parent:
        parent[key] = empty
    if not isinstance(parent[key], dict):
        raise ValueError(f"{key} must be a table")
    return parent[key]


@dataclass(frozen=True)
class Section(Format):
    """Lines between two markers, in a file that is otherwise the user's."""

    begin: str
    body: str
    end: str

    def add(self, text: str, launcher: Launcher) -> str:
        section = f"{self.begin}\n{self.body}\n{self.end}"
        if around := self._around(text):
            return section.join(around)
        return f"{text}\n{section}" if text else section

    def remove(self, text: str, keep: Collection[str]) -> str:
        if not (around := self._around(text)):
            return text
        before, after = around
        return before.removesuffix("\n") + after.removeprefix("\n")

    def _around(self, text: str) -> tuple[str, str] | None:
        before, begin, rest = text.partition(self.begin)
        _, end, after = rest.partition(self.end)
        if begin and not end:
            raise ValueError(f'the line "{self.end}" is missing')
        return (before, after) if begin else None


@dataclass(frozen=True)
class WholeFile(Format):
    """A file of our own. Another file of that name, without the mark, is left alone."""

    content: str
    mark: str

    def add(self, text: str, launcher: Launcher) -> str:
        return self.content if self.mark in text or not text else text

    def remove(self, text: str, keep: Collection[str]) -> str:
        return "" if self.mark in text else text
