"""Parsers, and reading their trees."""

import functools
import importlib
from collections.abc import Iterator

import tree_sitter
from tree_sitter import Node

from memlora.symbols.parsing.languages import Language


def parse(language: Language, source: bytes) -> Node:
    return _parser(language).parse(source).root_node


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def field_text(node: Node, field: str) -> str:
    return text(node.child_by_field_name(field))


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
def _parser(language: Language) -> tree_sitter.Parser:
    module, function = language.grammar
    grammar = getattr(importlib.import_module(module), function)()
    return tree_sitter.Parser(tree_sitter.Language(grammar))
