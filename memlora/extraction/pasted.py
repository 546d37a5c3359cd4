"""Tell a user's own words from the logs, code and quotations pasted among them."""

import re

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


def own_words(text: str) -> str:
    """Blank out what was pasted, leaving everything else where it stood."""
    return _MACHINE_LINE.sub(_blanks, _QUOTATION.sub(_blanks, text))


def _blanks(match: re.Match[str]) -> str:
    return "\n" * len(match[0])
