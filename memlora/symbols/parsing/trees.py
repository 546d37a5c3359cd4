"""Parsers, and reading their trees."""

import functools
import importlib
import time
from collections.abc import Iterator

import tree_sitter
from tree_sitter import Node

from memlora.symbols.parsing.languages import Language

MAX_PARSE_SECONDS = 3
CHUNK_BYTES = 4096
MAX_CHARACTER_BYTES = 4


def parse(language: Language, source: bytes) -> Node:
    """Some broken input takes quadratic time, so the file is cut off when time runs out."""
    deadline = time.thread_time() + MAX_PARSE_SECONDS
    served = 0

    def read(start: int, _: object) -> bytes:
        nonlocal served
        # The lexer also steps back, and what it has once been given must still be there.
        wants_more = served < min(start + MAX_CHARACTER_BYTES, len(source))
        if wants_more and time.thread_time() < deadline:
            served = start + CHUNK_BYTES
        return source[start : min(start + CHUNK_BYTES, served)]

    return tree_sitter.Parser(grammar(language)).parse(read).root_node


def text(source: bytes, node: Node | None) -> str:
    """`Node.text` would fetch a whole chunk through the parser's callback each time."""
    return source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""


def field_text(source: bytes, node: Node, field: str) -> str:
    return text(source, node.child_by_field_name(field))


def nodes_with_keyword(root: Node, source: bytes, keyword: bytes) -> Iterator[Node]:
    """Yield the parent of each token that is this word, at any depth, without walking the tree."""
    start = source.find(keyword)
    while start >= 0:
        end = start + len(keyword)
        token = root.descendant_for_byte_range(start, end)
        if token and token.byte_range == (start, end) and (parent := token.parent):
            yield parent
        start = source.find(keyword, end)


@functools.cache
def grammar(language: Language) -> tree_sitter.Language:
    module, function = language.grammar
    return tree_sitter.Language(getattr(importlib.import_module(module), function)())
