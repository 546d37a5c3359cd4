"""Markdown to sentences, each knowing where it stood. Time is linear in the text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from memlora.kinds import MAX_MEMORY_CHARS

Block = Literal["prose", "item", "row", "heading"]

_LINE = re.compile(r"[^\n\r\u2028\u2029]+")
_OPENING = re.compile(
    r"""[ \t\ufeff]*+(?:
        (?P<fence>`{3,}+(?!.*```)|~{3,}+)
      | (?P<quote>>)
      | (?P<row>\|)
      | (?P<heading>\#{1,6}[ \t]+)
      | (?P<item>[-*+•][ \t]+(?:\[[ xX]\][ \t]+)? | ・
          | \(?(?P<label>\d{1,2}|[A-Ha-h])(?:[.)][ \t]+|[、）．]))
    )?""",
    re.VERBOSE,
)
# What comes before `stop` is stepped over whole, so that no sentence ends inside it.
_STOP = re.compile(
    r"""`[^`]{1,200}` | \*\*[^*]{1,40}\*\* | \([^()]{1,120}\) | 「[^「」]{1,80}」
      | \.(?:(?<=\be\.)g\.|(?<=\bi\.)e\.|(?<=\bvs\.)|(?<=\bcf\.)|(?<=\bincl\.)|(?<=\betc\.)\ [a-z])
      | (?P<stop>[.!?]["'”)*_]{0,3}(?=\s) | [。！？][」）”*]{0,3})""",
    re.VERBOSE,
)
_BOLD_LINE = re.compile(r"\*\*[^*]{1,80}\*\*[:：]?")
_WORD = re.compile(r"[^\W_]")
_TABLE_RULE = re.compile(r"[-|: \t]+")
_PAUSES = ("; ", "；", " — ", ", ", "，", "、", " ")


@dataclass(slots=True)
class Sentence:
    """`text` is the message's own, from `start` on, without list or heading marks."""

    text: str
    start: int
    line: int  # counts the lines that hold prose
    block: Block = "prose"
    heading: str = ""
    lead: str = ""  # what introduces its list or clause; a table's header
    label: str = ""  # the number or letter of its list item, in lower case
    opens_line: bool = True

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def split(text: str) -> list[Sentence]:
    """Return the sentences in order. Fenced code and block quotes are left out."""
    sentences: list[Sentence] = []
    outline = _Outline()
    for number, (opening, stop) in enumerate(_lines(text)):
        start = opening.start("row") if opening["row"] else opening.end()
        body = text[start:stop].rstrip()
        block = _block(opening, body)
        lead = outline.enter(block, body, indent=opening.end() - opening.start())
        label = (opening["label"] or "").lower()
        for first, last in _spans(body, whole=block in ("row", "heading")):
            piece = body[first:last].strip()
            if _WORD.search(piece):
                at = start + body.index(piece, first)
                sentences.append(
                    Sentence(piece, at, number, block, outline.heading, lead, label, first == 0)
                )
        outline.leave(block, body, sentences[-1].text if sentences else "")
    return sentences


class _Outline:
    """Follows the heading and the lead-ins under which a line stands."""

    def __init__(self) -> None:
        self.heading = ""
        self._introduction = ""
        self._table_header = ""
        self._parent_item = ""
        self._indent = 0

    def enter(self, block: Block, body: str, indent: int) -> str:
        """Return the lead of the line that begins."""
        if block == "row":
            self._table_header = self._table_header or body[:MAX_MEMORY_CHARS]
            return self._table_header
        self._table_header = ""
        if block != "item":
            self._parent_item = ""
            return ""
        # A margin of one keeps "10." on a level with "9." and "- ".
        if self._parent_item and indent > self._indent + 1:
            return self._parent_item
        self._parent_item, self._indent = body[:MAX_MEMORY_CHARS], indent
        return self._introduction

    def leave(self, block: Block, body: str, last_sentence: str) -> None:
        if block == "heading":
            self.heading, self._introduction = body[:MAX_MEMORY_CHARS], ""
        elif block == "prose":
            self._introduction = last_sentence if body.rstrip("*").endswith((":", "：")) else ""


def _lines(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yield the opening marks and the end of each line of prose."""
    fence = ""
    for line in _LINE.finditer(text):
        opening = _OPENING.match(text, line.start(), line.end())
        assert opening is not None  # every part of the pattern is optional
        if fence:
            fence = "" if (opening["fence"] or "").startswith(fence) else fence
        elif opening["fence"]:
            fence = opening["fence"]
        elif not opening["quote"] and not _TABLE_RULE.fullmatch(line[0]):
            yield opening, line.end()


def _block(opening: re.Match[str], body: str) -> Block:
    if opening["row"]:
        return "row"
    if opening["item"]:
        return "item"
    return "heading" if opening["heading"] or _BOLD_LINE.fullmatch(body) else "prose"


def _spans(line: str, whole: bool) -> Iterator[tuple[int, int]]:
    """Cut a line at its full stops, and at a pause where a sentence outgrows a memory."""
    stops = [] if whole else [mark.end() for mark in _STOP.finditer(line) if mark["stop"]]
    start = 0
    for stop in (*stops, len(line)):
        while stop - start > MAX_MEMORY_CHARS:
            pause = _last_pause(line, start)
            yield start, pause
            start = pause
        if start < stop:
            yield start, stop
        start = stop


def _last_pause(line: str, start: int) -> int:
    limit = start + MAX_MEMORY_CHARS
    for pause in _PAUSES:
        at = line.rfind(pause, start + MAX_MEMORY_CHARS // 3, limit)
        if at >= 0:
            return at + len(pause)
    return limit
