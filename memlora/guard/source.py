"""Tell a file's code from its comments and prose."""

import os
import re

from memlora.text.words import STOP_WORDS

# Every closing mark is optional, so an unclosed string or comment costs one pass.
_STRING = r""""(?:[^"\\\n]+|\\.)*"?|'(?:[^'\\\n]+|\\.)*'?"""
_BLOCK = r"(?<![\w*])/\*.*?(?:\*/|\Z)"
_HASH = r"(?<!\S)#(?![\[!]|[0-9a-fA-F]{3,8}\b)[^\n]*"
_SLASHES = r"(?<![:\\])//[^\n]*"
_MARKUP = r"<!--.*?(?:-->|\Z)|\{\{--.*?(?:--\}\}|\Z)|\{#.*?(?:#\}|\Z)|<%#.*?(?:%>|\Z)"
_COMMENTS = {
    "c cc cpp cs css cu dart go gradle groovy h hpp ino java js json jsonc jsx kt kts less m mjs mm"
    " proto rs scala scss sol swift ts tsx zig": f"{_SLASHES}|{_BLOCK}",
    "astro erb htm html j2 jinja svelte svg vue xml": f"{_MARKUP}|{_SLASHES}",
    "hcl php tf": f"{_MARKUP}|{_SLASHES}|{_BLOCK}|{_HASH}",
    "elm hs lua sql": rf"--[^\n]*|{_BLOCK}|{_MARKUP}",
    "asm clj el ini lisp": rf"(?<!\S);[^\n]*|{_HASH}",
}
_LONG_STRING = r"\"\"\".*?(?:\"\"\"|\Z)|'''.*?(?:'''|\Z)"
_PROSE_FILES = frozenset(("adoc", "markdown", "md", "mdx", "org", "po", "rst", "tex", "txt"))
_PROSE_NAMES = frozenset(("authors", "changelog", "license", "notice", "readme"))
_SQL_VERBS = frozenset(("alter", "create", "delete", "insert", "select", "update", "with"))
_SQL_WORDS = frozenset(("from", "index", "into", "set", "table"))
_MIN_SENTENCE_WORDS = 4
# Comments that tools obey are code.
_DIRECTIVES = (
    "@ts-", "eslint-disable", "ignore:", "nolint", "noqa", "nosec", "pragma", "pylint:",
    "rubocop:", "swiftlint:", "type: ignore",
)  # fmt: skip


def extension(path: str) -> str:
    return os.path.basename(path).rpartition(".")[2].lower()


def is_prose_file(path: str) -> bool:
    name = os.path.basename(path).lower()
    if name.startswith(("requirements", "constraints", "cmakelists")):
        return False
    return name in _PROSE_NAMES or extension(path) in _PROSE_FILES


def split_source(text: str, path: str) -> tuple[str, list[str], str]:
    """Return the code, and apart from it each comment, and the prose in strings."""
    if is_prose_file(path):
        return "", [], text
    kind = extension(path)
    comment = next((rule for kinds, rule in _COMMENTS.items() if kind in kinds.split()), _HASH)
    comments: list[str] = []
    sentences: list[str] = []

    def code_of(match: re.Match[str]) -> str:
        piece = match[0]
        is_docstring = piece.startswith(('"""', "'''")) and _starts_line(text, match.start())
        if piece[0] not in "\"'" or is_docstring:
            comments.append(piece)
            return piece if piece.lstrip("/*# ").startswith(_DIRECTIVES) else ""
        if not _is_sentence(piece):
            return piece
        sentences.append(piece)
        return '"' + " ".join(part.partition("}")[0] for part in piece.split("{")[1:]) + '"'

    code = re.sub(f"{_LONG_STRING}|{_STRING}|{comment}", code_of, text, flags=re.DOTALL)
    return code, comments, "\n".join(sentences)


def _starts_line(text: str, at: int) -> bool:
    """A long string alone on its line is a docstring, unless it is an argument."""
    before = text[max(0, at - 200) : at].rstrip(" \t")
    return not before or (before[-1] == "\n" and not before.rstrip().endswith(("(", ",", "=")))


def _is_sentence(literal: str) -> bool:
    words = literal.strip("\"'").lower().split()
    if len(words) < _MIN_SENTENCE_WORDS:
        return False
    if words[0] in _SQL_VERBS and _SQL_WORDS.intersection(words):
        return False
    return not STOP_WORDS.isdisjoint(words)
