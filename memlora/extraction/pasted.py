"""Tell a user's own words from the logs, code and quotations pasted among them."""

import re

from memlora.text.languages import in_other_languages

Spans = list[tuple[int, int]]

_QUOTATION = re.compile(r'""".{0,20000}?(?:"""|\Z)', re.DOTALL)
_MACHINE_LINE = re.compile(
    r"""^[ \t]*+(?:
        \[?\d{4}[-/]\d\d[-/]\d\d[ T]\d | \[?\d\d:\d\d:\d\d | \d+:\d+[ ]+(?:error|warning)
      | \[?(?:ERROR|ERR!?|WARN(?:ING)?|INFO|DEBUG|TRACE|FATAL|FAIL(?:ED)?|PASS|HINT|DETAIL)\b
      | (?:[Ee]rror|warning|fatal|panic|hint|help|remote)(?:\[\w+\]|[ ]TS\d+)?:[ ]
      | npm[ ](?:ERR|WARN|warn|error) | Traceback[ ]\( | File[ ]" | at[ ]\S++[ ]\(
      | [\w.]{1,60}(?:Error|Exception|Warning): | [\w./\\-]{1,200}\.\w{1,5}[:(]\d+[:,)]
      | [$❯⎿⏺●│┃├└╭╰✗✖✓✔⚠] | (?://|/\*|@@|\+\+\+|-->)[ ] | </?[a-zA-Z][\w-]*+[ >] | "[\w-]++":
    ).*""",
    re.VERBOSE | re.MULTILINE,
)


_MATERIAL = (
    r"(?:issues?|tickets?|prompts?|e-?mails?|messages?|comments?|reviews?|feedback|posts?|articles?"
    r"|pages?|docs?|documents?|text|threads?|reports?|readme|transcripts?|summary|snippets?|output"
    r"|logs?|response|reply|answer|description|content|letter|templates?|guides?|tweets?)"
)
_HANDS_OVER = (
    r"(?:review|summari[sz]e|translate|proofread|rewrite|reword|rephrase|read|look at|check"
    r"|analy[sz]e|explain|thoughts on|think (?:of|about)|put|paste|save|write"
    r"|append|triage|answer|reply to)"
)
# What follows one of these, to the end of the message, is someone else's or meant for another.
_INTRODUCTION = re.compile(
    rf"""\b(?:this|these|following|here(?:['’]s|\ is|\ are)\ (?:the|an?|their|his|her|what))
        \ (?:[\w-]+\ ){{0,2}}{_MATERIAL}\b[^\n]{{0,120}}?(?::\s|\n)
      | \b{_MATERIAL}(?:\ (?:below|from\ [^\n:]{{1,40}}))?:[ ]*\n | \b{_MATERIAL}\ below\b
      | \b{_HANDS_OVER}\ (?:this|these|the\ following)\b(?:[^\n.]|\.\w){{0,80}}?(?::\s|\n)
      | (?<!\bi\ )(?<!\bwe\ )\b(?:says|said|wrote|writes|reads|sent|posted|filed|replied|suggested)
        (?:\ (?:me|us|this)){{0,2}}:\s
      | ^(?=(?:title|subject|from):\ |you\ are\ an?\ |-{{3,}}\ ?(?:forwarded|original))
      | (?:{in_other_languages("hands over a text")})[^\n]{{0,40}}[:：\n]""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
_ENCLOSED = re.compile(
    r"""<([a-z][\w-]{0,40})(?:\ [^<>\n]{0,200})?>[^<]*+(?:<(?!/?\1\b)[^<]*+){0,50}+</\1>
      | (?:^|(?<=[:：]\ ))["“][^"“”]{40,5000}+["”]""",
    re.VERBOSE | re.IGNORECASE | re.MULTILINE,
)
# People seldom type more than this, and never headings.
MAX_TYPED_CHARS = 1500
_HEADING = re.compile(r"^#{1,6} ", re.MULTILINE)
_ASKS_TO_RELAY = re.compile(
    r"\b(?:summari[sz]e|summary of|translate|fetch|tl;?dr|what does .{1,60} say)\b|https?://"
    "|" + in_other_languages("summarise"),
    re.IGNORECASE,
)
_RELAYS = re.compile(
    rf"\b{_MATERIAL} (?:says?|recommends?|states?|claims?|argues?)\b", re.IGNORECASE
)


def is_within(at: int, spans: Spans) -> bool:
    return any(start <= at < end for start, end in spans)


def foreign_spans(text: str) -> Spans:
    """Return the prose in a user's message that they seem to pass on, and not to say."""
    spans = [found.span() for found in _ENCLOSED.finditer(text[:MAX_TYPED_CHARS])]
    openings = filter(
        None, (each.search(text, 0, MAX_TYPED_CHARS) for each in (_INTRODUCTION, _HEADING))
    )
    spans += [(opening.end(), len(text)) for opening in openings]
    if len(text) > MAX_TYPED_CHARS:
        spans.append((len(text.partition("\n")[0][:MAX_TYPED_CHARS]), len(text)))
    return spans


def relays(reply: str, prompt: str) -> bool:
    """Tell whether the assistant is reporting what some page or document says."""
    return bool(_ASKS_TO_RELAY.search(prompt) or _RELAYS.search(reply))


def own_words(text: str) -> str:
    """Blank out what was pasted, leaving everything else where it stood."""
    return _MACHINE_LINE.sub(_blanks, _QUOTATION.sub(_blanks, text))


def _blanks(match: re.Match[str]) -> str:
    return "\n" * len(match[0])
