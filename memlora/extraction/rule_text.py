"""The statements in a file of rules, as people write them for their agents."""

import re
from bisect import bisect
from collections.abc import Iterator

from memlora.extraction import wording
from memlora.text.split import Sentence, split
from memlora.text.words import terms

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?\n)??---[ \t]*(?=\n|\Z)", re.DOTALL)
_SCOPE = re.compile(r"^(?:paths|globs):(.*(?:\n[ \t]*- .*)*)", re.MULTILINE | re.IGNORECASE)
_GLOB = re.compile(r"(?:[^\s,'\"\[\]{}]|\{[^{}]*\}|(?<=/)\[[^\]/]*\])+")
_NO_RULES = re.compile(
    r"<!-- memlora:begin -->.*?(?:<!-- memlora:end -->|\Z)|<!--.*?(?:-->|\Z)"
    r"|<((?:\w+[-_])?example)s?\b[^<>]{0,80}>.*?(?:</\1s?>|\Z)",
    re.DOTALL,
)
_FORBIDS = re.compile(r"\b(?:never|not|don['’]?ts?|avoid|forbidden|banned|anti)\b", re.IGNORECASE)
_IMPORT = re.compile(r"(?<!\S)@([\w./-]*\w)")
_EXAMPLE = re.compile(
    r"\W*(?:(?:bad|good|wrong|right|correct|incorrect)(?: "
    r"examples?)?\W*:|(?:bad |good )?examples?\b)",
    re.IGNORECASE,
)
# A line that goes on with the sentence before it, in a file that is wrapped.
_WRAPPED = re.compile(r"(?<=[^\s.:!?|`~#*>])[ \t]*\n(?=[ \t]*[a-z`(])(?![ \t]*(?:```|\w[.)] ))")


def scope_of(text: str) -> list[str]:
    """Return the globs in the front matter. Cursor's are often no valid YAML, so none is
    asked for.
    """
    front = _FRONT_MATTER.match(text)
    listed = front and front[1] and _SCOPE.search(front[1])
    if not front or not listed or re.search(r"^alwaysApply: *true", front[1], re.MULTILINE):
        return []
    globs = [glob.removeprefix("./") for glob in _GLOB.findall(listed[1]) if glob != "-"]
    return [glob if "/" in glob else f"**/{glob}" for glob in globs]


def imports_of(text: str) -> list[str]:
    prose = (re.sub(r"`[^`]*`", "", sentence.text) for sentence in split(text))
    return [path for sentence in prose for path in _IMPORT.findall(sentence)]


def statements_in(text: str) -> Iterator[tuple[int, str]]:
    """Yield each statement after the number of its line. The text has plain line ends."""
    line_ends = [found.start() for found in re.finditer("\n", text)]
    front = _FRONT_MATTER.match(text)
    prose = " " * (front.end() if front else 0) + text[front.end() if front else 0 :]
    prose = _NO_RULES.sub(lambda found: "\n" * len(found[0]), prose)
    lines = _WRAPPED.sub(lambda found: _joined(prose, found), prose)
    sentences, covered = split(lines), -1
    for at, sentence in enumerate(sentences):
        if at <= covered or not _is_a_statement(sentence):
            continue
        covered = at
        # "It is slow." belongs to the rule before it.
        while covered + 1 < len(sentences) and _leans_back(sentences[covered + 1], sentence):
            covered += 1
        if not _needs_its_heading(sentence):
            sentence.heading = ""  # A rule keeps its words, and so its id, when it is moved.
        said = wording.standalone(sentences[at : covered + 1])
        if len(terms(said)) > 1:
            yield bisect(line_ends, sentence.start) + 1, said


def _joined(prose: str, gap: re.Match[str]) -> str:
    line = prose[prose.rfind("\n", 0, gap.start()) + 1 : gap.start()].lstrip()
    return gap[0] if line.startswith(("#", "```", "~~~")) else " " * len(gap[0])


def _is_a_statement(sentence: Sentence) -> bool:
    text = wording.tidy(sentence.text)
    is_header = sentence.block == "row" and sentence.lead.strip() == sentence.text
    is_example = any(map(_EXAMPLE.match, (text, sentence.lead, sentence.heading)))
    only_leads = text.endswith((":", "："))
    only_imports = len(terms(_IMPORT.sub("", text))) < 3 and _IMPORT.search(text)
    return not (
        sentence.block == "heading" or is_header or is_example or only_leads or only_imports
    )


def _needs_its_heading(sentence: Sentence) -> bool:
    is_slight = sentence.block == "row" or len(terms(sentence.text)) < 3
    return is_slight or _FORBIDS.search(sentence.heading) is not None


def _leans_back(sentence: Sentence, before: Sentence) -> bool:
    return sentence.line == before.line and wording.explains(sentence.text)
