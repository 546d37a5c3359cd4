"""Changes a JSON document while every part that stays keeps its exact text."""

import json
import re
from typing import Any, NamedTuple

_DECODER = json.JSONDecoder()
_PUNCTUATION = re.compile(r"[ \t\r\n:,]*")
_FIRST_INDENT = re.compile(r"\n([ \t]+)\S")


class _Member(NamedTuple):
    lead: str  # the white space before it
    label: str  # an object's key and colon, as written
    key: str | None
    source: str
    value: Any


def rewrite(text: str, value: Any) -> str:
    """Return `text`, which is valid JSON, changed as little as possible to hold `value`."""
    indent = _FIRST_INDENT.search(text)
    source = text.strip()
    rewritten = _rewrite(source, json.loads(source), value, "\n", indent[1] if indent else "  ")
    return text.replace(source, rewritten)


def _rewrite(source: str, old: Any, new: Any, lead: str, indent: str) -> str:
    if old == new:
        return source
    if not (old and new and type(old) is type(new) and isinstance(old, dict | list)):
        return _fresh(new, lead, indent)
    members = _members(source)
    pairs = _pair_by_key(members, new) if isinstance(new, dict) else _pair_in_order(members, new)
    next_lead = members[-1].lead or " "
    parts = []
    for member, key, value in pairs:
        if member:
            body = _rewrite(member.source, member.value, value, member.lead, indent)
            parts.append(member.lead + member.label + body)
        else:
            label = "" if key is None else f"{json.dumps(key)}: "
            parts.append(next_lead + label + _fresh(value, next_lead, indent))
    closing = source[len(source[:-1].rstrip()) :]
    return source[0] + ",".join(parts) + closing


def _fresh(value: Any, lead: str, indent: str) -> str:
    if "\n" not in lead:
        return json.dumps(value, ensure_ascii=False)
    margin = lead[lead.rindex("\n") :]
    return json.dumps(value, ensure_ascii=False, indent=indent).replace("\n", margin)


def _members(source: str) -> list[_Member]:
    members, end = [], 1
    while (start := _next_token(source, end)) < len(source) - 1:
        lead, key, value_start = source[end:start].rpartition(",")[2], None, start
        if source[0] == "{":
            key, end = _DECODER.raw_decode(source, start)
            value_start = _next_token(source, end)
        value, end = _DECODER.raw_decode(source, value_start)
        members.append(
            _Member(lead, source[start:value_start], key, source[value_start:end], value)
        )
    return members


def _next_token(source: str, position: int) -> int:
    gap = _PUNCTUATION.match(source, position)
    return gap.end() if gap else position


_Pairs = list[tuple[_Member | None, str | None, Any]]


def _pair_by_key(members: list[_Member], new: dict[str, Any]) -> _Pairs:
    by_key = {member.key: member for member in members}
    return [(by_key.get(key), key, value) for key, value in new.items()]


def _pair_in_order(members: list[_Member], new: list[Any]) -> _Pairs:
    if len(members) == len(new):
        return [(member, None, value) for member, value in zip(members, new, strict=True)]
    return [(next((m for m in members if m.value == value), None), None, value) for value in new]
