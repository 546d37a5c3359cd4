from datetime import date

import pytest

from memlora import clock
from memlora.errors import MemloraError
from memlora.retrieval.history.dates import span_of, spans_named

THURSDAY = date(2026, 3, 5)


def days(span):
    return f"{clock.day(span.start)} {clock.day(span.end - 1)}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2025-12-31", "2025-12-31 2025-12-31"),
        ("2025-12", "2025-12-01 2025-12-31"),
        ("2025", "2025-01-01 2025-12-31"),
        ("3rd of Feb, 2024", "2024-02-03 2024-02-03"),
        ("February 3, 2024", "2024-02-03 2024-02-03"),
        ("FEBRUARY 2024", "2024-02-01 2024-02-29"),
        ("yesterday", "2026-03-04 2026-03-04"),
        ("2 weeks ago", "2026-02-19 2026-02-19"),
        ("this week", "2026-03-02 2026-03-05"),
        ("last week", "2026-02-23 2026-03-01"),
        ("last month", "2026-02-01 2026-02-28"),
    ],
)
def test_a_date_reads_the_same_in_a_filter_and_in_a_question(text, expected):
    assert days(span_of(text, THURSDAY)) == expected
    assert list(map(days, spans_named(f"what broke in {text}?", [], THURSDAY))) == [expected]


def test_a_date_without_a_year_may_lie_in_any():
    spans = spans_named("on 29 February", range(2023, 2029), THURSDAY)

    assert [clock.day(span.start) for span in spans] == ["2024-02-29", "2028-02-29"]


@pytest.mark.parametrize("text", ["it may fail", "a buffer of size 2048", "2026-13-45"])
def test_lookalikes_are_no_dates(text):
    assert spans_named(text, [2026], THURSDAY) == []


@pytest.mark.parametrize("text", ["03/05/2026", "2026-02-30", "soon", "March"])
def test_unclear_filter_is_refused(text):
    with pytest.raises(MemloraError, match="is not a date"):
        span_of(text, THURSDAY)
