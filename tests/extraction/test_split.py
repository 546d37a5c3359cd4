import pytest
from hypothesis import given
from hypothesis import strategies as st

from memlora.extraction.clauses import clauses
from memlora.extraction.pasted import own_words
from memlora.kinds import MAX_MEMORY_CHARS
from memlora.text.split import split

PIECES = [
    *"\n\r\t .,;:!?`*|#>()-。、\u2028\ufeff\ud800",
    "```",
    "**",
    "1. ",
    "and ",
    "e.g.",
    "缓存",
]
markdown = st.lists(st.sampled_from([*PIECES, "word ", "x" * 150]), max_size=60).map("".join)


def texts(text):
    return [sentence.text for sentence in split(text)]


@pytest.mark.parametrize(
    "sentences",
    [
        ["Pin Node 20.11.1 in `.nvmrc`.", "See docs/setup.md for more."],
        ["use tabs.", "no semicolons!", "done?"],
        ["Call `a.b(). c` first.", "Then stop."],
        ["Use a queue, e.g. SQS vs. Kafka, i.e. something durable.", "Fine."],
        ["Keep it (really. truly) small.", "Thanks."],
        ["**The fix.** Retry twice.", "It works."],
    ],
)
def test_sentences_end_only_at_real_stops(sentences):
    assert texts(" ".join(sentences)) == sentences


def test_chinese_and_japanese_need_no_spaces():
    sentences = ["缓存用 Redis。", "不要用全局变量！", "「保存。」は使わない。"]
    assert texts("".join(sentences)) == sentences


def test_each_sentence_knows_its_place_in_the_outline():
    text = (
        "## Storage\nWe changed these:\n- Orders\n    - kept 30 days\n2) Invoices\n\n"
        "| Key | Value |\n|---|:-:|\n| ttl | 5 min. or so |\nThe end."
    )
    assert [(s.text, s.block, s.lead, s.label) for s in split(text)[2:]] == [
        ("Orders", "item", "We changed these:", ""),
        ("kept 30 days", "item", "Orders", ""),
        ("Invoices", "item", "We changed these:", "2"),
        ("| Key | Value |", "row", "| Key | Value |", ""),
        ("| ttl | 5 min. or so |", "row", "| Key | Value |", ""),
        ("The end.", "prose", "", ""),
    ]
    assert {sentence.heading for sentence in split(text)[1:]} == {"Storage"}


def test_code_and_quotations_are_left_out():
    text = "Before\n````md\n```\nNever x\n```\n````\n> Never y\n```a``` stays\n~~~\nnever closed"
    assert texts(text) == ["Before", "```a``` stays"]


def test_a_bom_and_crlf_change_nothing():
    text = "# Rules\n- one thing\n\nAnother. And more."
    assert texts("\ufeff" + text.replace("\n", "\r\n")) == texts(text)


def test_pasted_output_is_blanked_in_place():
    text = 'see this\nERROR never do that\nsrc/a.ts:3:1 must be const\n"""Always\nobey""" fix it'
    assert len(own_words(text)) == len(text)
    assert texts(own_words(text)) == ["see this", "fix it"]


def test_every_clause_keeps_the_topic():
    [sentence] = split("timeouts: 5s for reads (a, b), and 30s for `x, y`")
    assert [(clause.lead, clause.text) for clause in clauses(sentence, lambda joint: True)] == [
        ("", "timeouts: 5s for reads (a, b)"),
        ("timeouts:", "30s for `x, y`"),
    ]


@given(markdown)
def test_units_are_ordered_bounded_substrings(text):
    done = 0
    for sentence in split(text):
        for unit in clauses(sentence, lambda joint: True):
            assert done <= unit.start
            assert 0 < len(unit.text) <= MAX_MEMORY_CHARS
            assert text[unit.start : unit.end] == unit.text
            done = unit.end


@given(st.lists(st.sampled_from(["alpha", "b2.", "gamma,", "delta\n", "缓存。"]), max_size=300))
def test_no_plain_word_is_lost(words):
    text = " ".join(words)
    assert "".join("".join(texts(text)).split()) == "".join(text.split())
