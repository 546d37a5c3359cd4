"""Dates in a question ("on 3 March", "last week") and in filters, as spans of local time."""

import contextlib
import re
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import NamedTuple

from memlora.errors import MemloraError

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()  # noqa: SIM905
_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?\b"
_YEAR = r"(?P<year>20\d\d)\b"
_WITHIN = r"(?:in|during|early|mid|late|last)[ -]"
# The most exact first. A month or a year alone needs a preposition: "may" and "2048" are no dates.
_CALENDAR_DATES = [
    re.compile(rf"\b{pattern}")
    for pattern in (
        r"(?P<year>20\d\d)-(?P<month>\d\d)(?:-(?P<day>\d\d))?\b",
        rf"{_DAY} (?:of )?{_MONTH}(?:,? ?{_YEAR})?",
        rf"{_MONTH} {_DAY}(?:,? ?{_YEAR})?",
        rf"{_MONTH},? {_YEAR}",
        rf"{_WITHIN}{_MONTH}",
        rf"{_WITHIN}{_YEAR}",
    )
]
_RELATIVE_DATE = re.compile(
    r"\b(?:(?P<which>this|last) (?P<unit>week|month|year)|(?P<day>today|yesterday)"
    r"|(?P<count>\d{1,3}|a) (?P<units>day|week|month)s? ago)\b"
)
_DAYS_IN = {"day": 1, "week": 7, "month": 30}


class Span(NamedTuple):
    """From `start` until just before `end`, in milliseconds."""

    start: int
    end: int


def spans_named(text: str, years: Iterable[int], today: date) -> list[Span]:
    """Return the times that a text may mean. A date with no year may lie in any of `years`."""
    text = " ".join(text.lower().split())
    for pattern in _CALENDAR_DATES:
        if found := pattern.search(text):
            return _calendar_spans(found, years)
    found = _RELATIVE_DATE.search(text)
    return [_relative_span(found, today)] if found else []


def span_of(text: str, today: date) -> Span:
    """Read a filter's date: the whole text must be one, with its year."""
    plain = " ".join(text.lower().split())
    if found := _RELATIVE_DATE.fullmatch(plain):
        return _relative_span(found, today)
    for pattern in _CALENDAR_DATES:
        found = pattern.fullmatch(plain) or pattern.fullmatch(f"in {plain}")
        if found and (spans := _calendar_spans(found, [])):
            return spans[0]
    raise MemloraError(
        f"{text!r} is not a date. Write it like 2026-03-05, 2026-03, yesterday or '2 weeks ago'."
    )


def _calendar_spans(found: re.Match[str], years: Iterable[int]) -> list[Span]:
    year, month, day = map(found.groupdict().get, ("year", "month", "day"))
    number = None if not month else int(month) if month.isdigit() else _MONTHS.index(month[:3]) + 1
    spans = []
    for each in [int(year)] if year else years:
        with contextlib.suppress(ValueError):  # No such day, at least in that year.
            spans.append(_calendar_span(each, number, int(day) if day else None))
    return spans


def _calendar_span(year: int, month: int | None, day: int | None) -> Span:
    if month is None:
        return _days(date(year, 1, 1), date(year, 12, 31))
    if day is None:
        next_month = date(year + month // 12, month % 12 + 1, 1)
        return _days(date(year, month, 1), next_month - timedelta(1))
    return _days(date(year, month, day), date(year, month, day))


def _relative_span(found: re.Match[str], today: date) -> Span:
    if found["day"]:
        day = today - timedelta(found["day"] == "yesterday")
        return _days(day, day)
    if found["count"]:
        count = 1 if found["count"] == "a" else int(found["count"])
        day = today - timedelta(count * _DAYS_IN[found["units"]])
        return _days(day, day)
    if found["which"] == "this":
        return _days(_start_of(found["unit"], today), today)
    last_day = _start_of(found["unit"], today) - timedelta(1)
    return _days(_start_of(found["unit"], last_day), last_day)


def _start_of(unit: str, day: date) -> date:
    if unit == "week":
        return day - timedelta(day.weekday())
    return day.replace(day=1) if unit == "month" else day.replace(month=1, day=1)


def _days(first: date, last: date) -> Span:
    midnights = (datetime.combine(day, time()) for day in (first, last + timedelta(1)))
    return Span(*(int(midnight.timestamp() * 1000) for midnight in midnights))
