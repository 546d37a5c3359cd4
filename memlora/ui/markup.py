"""Users' words as HTML: all of it escaped, with `inline code` set as code."""

import re
from collections.abc import Iterator, Sequence

from markupsafe import Markup, escape

from memlora.display import printable
from memlora.ui.differences import Run

# With no space inside either end, so that an excerpt which starts within code is not inverted.
_CODE = re.compile(r"(?<![`0-9A-Za-z])`[^`\s][^`\n]*(?<!\s)`(?!`)")


def inline(text: str) -> Markup:
    return marked([(text, False)])


def marked(runs: Sequence[Run]) -> Markup:
    """Mark some runs of a text. A run may start or end within code."""
    text, html, at = "".join(words for words, _ in runs), Markup(), 0
    for code in _CODE.finditer(text):
        html += Markup().join(_between(runs, at, code.start()))
        inside = Markup().join(_between(runs, code.start() + 1, code.end() - 1))
        html += Markup("<code>{}</code>").format(inside)
        at = code.end()
    return html + Markup().join(_between(runs, at, len(text)))


def _between(runs: Sequence[Run], start: int, end: int) -> Iterator[Markup]:
    for words, is_marked in runs:
        if part := printable(words[max(start, 0) : max(end, 0)]):
            yield Markup("<mark>{}</mark>").format(part) if is_marked else escape(part)
        start, end = start - len(words), end - len(words)
