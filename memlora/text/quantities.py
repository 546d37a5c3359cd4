"""Numbers in prose, in units that compare: "half an hour" equals "30 min"."""

import re
from typing import NamedTuple


class Quantity(NamedTuple):
    dimension: str  # "time", "size", "percent", ...; empty for a bare number
    amount: float | str  # a string for versions and clock times


_UNITS = {
    name: (dimension, scale)
    for dimension, scale, names in (
        ("time", 0.001, "ms millisecond 毫秒 ミリ秒"),
        ("time", 1, "s sec second 秒"),
        ("time", 60, "m min minute 分钟 分"),
        ("time", 3600, "h hr hour 小时 時間"),
        ("time", 86_400, "d day 天 日間 日"),
        ("time", 604_800, "week 周 週間"),
        ("time", 1_209_600, "fortnight"),
        ("time", 2_592_000, "month 个月 ヶ月 か月"),
        ("time", 31_536_000, "year 年"),
        ("size", 1, "byte"),
        ("size", 2**10, "kb kib kilobyte"),
        ("size", 2**20, "mb mib mi meg megabyte"),
        ("size", 2**30, "gb gib gi gig gigabyte"),
        ("size", 2**40, "tb"),
        ("percent", 1, "% percent"),
        ("money", 1, "dollar usd euro eur pound gbp buck quid 元 円 块"),
        ("money", 0.01, "cent pence"),
        ("pixels", 1, "px pixel"),
        ("rate", 1, "hz fps"),
        ("rate", 1000, "khz"),
        ("", 1000, "k thousand"),
        ("", 10_000, "万"),
        ("", 1_000_000, "million"),
        ("", 1, "x 次 回 件 条 个 個 人 本 位 张"),
    )
    for name in names.split()
}
_SMALL = "zero one two three four five six seven eight nine ten eleven twelve"
_NAMED: dict[str, float] = {name: at for at, name in enumerate(_SMALL.split())}
_NAMED |= {"fifteen": 15, "twenty": 20, "thirty": 30, "forty": 40, "fifty": 50, "sixty": 60}
_NAMED |= {"ninety": 90, "hundred": 100, "twice": 2, "a dozen": 12}
_NAMED |= {name: at for at, name in enumerate("一二三四五六七八九十", 1)} | {"两": 2, "半": 0.5}
_ARTICLES: dict[str, float] = {"half an": 0.5, "half a": 0.5, "an": 1, "a": 1, "every": 1}

_RATE_REACH = 16  # characters

_UNIT = "|".join(sorted(_UNITS, key=lambda name: -len(name)))
_PERIOD = "second|minute|hour|day|week|fortnight|month|year"
_COUNTED = rf"(?=[ -]?(?:{_UNIT})s?(?![a-z]))"
_WORDS = "|".join(name for name in _NAMED if name.isascii() and name != "one")
QUANTITY = re.compile(
    r"(?<![a-z\d_.#])(?:"
    r"(?P<hour>\d\d?)(?::(?P<minute>\d\d)(?: ?(?P<late>pm)| ?am)?| ?(?P<pm>pm)| ?am|[時点](?!間))"
    r"|(?P<currency>[$£€¥])?(?P<number>\d{1,3}(?:,\d{3}){1,5}|\d{1,18}(?:\.\d{1,9}){0,3}(?:e-\d\d?)?"
    rf"|{_WORDS}|(?:one|[一二三四五六七八九十两半]){_COUNTED}"
    rf"|(?:{'|'.join(_ARTICLES)})(?= (?:{_PERIOD})\b))"
    rf"(?:[ -]?(?P<unit>{_UNIT})s?|(?<=\d)(?P<other_unit>[a-z]{{1,4}}))?"
    r")(?![a-z\d_])",
    re.IGNORECASE | re.ASCII,
)


def quantities_in(text: str) -> frozenset[Quantity]:
    found, previous_end = set(), -_RATE_REACH
    for match in QUANTITY.finditer(text):
        value = _quantity(match)
        # In "50 requests a minute" the minute is no duration.
        is_rate = match["number"] in ("a", "an") and match.start() - previous_end < _RATE_REACH
        found.add(value._replace(dimension="per") if is_rate else value)
        previous_end = match.end()
    return frozenset(found)


def _quantity(match: re.Match[str]) -> Quantity:
    if match["hour"]:
        hour = int(match["hour"]) % 12 + 12 if match["pm"] or match["late"] else int(match["hour"])
        return Quantity("clock", f"{hour}:{match['minute'] or '00'}")
    number = match["number"].lower().replace(",", "")
    if number.count(".") > 1 or re.fullmatch(r"\d+\.\d0", number):
        return Quantity("", number)
    amount = (_NAMED | _ARTICLES)[number] if not number[0].isdigit() else float(number)
    dimension, scale = _UNITS.get(
        (match["unit"] or "").lower(), ((match["other_unit"] or "").lower(), 1)
    )
    return Quantity("money" if match["currency"] else dimension, round(amount * scale, 12))
