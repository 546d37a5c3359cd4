"""How our part goes into each kind of file, and comes out again.

Text arrives with plain newlines, and is empty for a missing file. ValueError means that the file
cannot be understood.
"""

import json
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from typing import Any, Protocol

from memlora.clients.install.json_text import rewrite
from memlora.clients.install.launcher import Launcher
from memlora.clients.records import Record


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
