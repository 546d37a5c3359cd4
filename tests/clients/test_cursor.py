import codecs
import json
import random
from pathlib import Path

import pytest
import zstandard
from hypothesis import given
from hypothesis import strategies as st

from memlora.clients import lines, transcripts
from memlora.clients.transcripts import Cursor, identify, read
from tests.clients.recordings import claude, encode, messages, read_on, tool_result, write

SAMPLES = [Path(__file__).parent / "samples" / f"{n}.jsonl" for n in ("claude", "codex")]
FIRST, SECOND = claude("user", "u1", "First rule."), claude("user", "u2", "Second rule.")
each_sample = pytest.mark.parametrize("sample", SAMPLES, ids=lambda sample: sample.stem)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "s1.jsonl"


def texts(items):
    return [found.text for found in items]


@each_sample
@pytest.mark.parametrize("seed", range(5))
def test_a_file_written_in_torn_pieces_reads_like_a_whole_one(path, sample, seed):
    content, found, cursor = sample.read_bytes(), [], Cursor()
    for end in [*sorted(random.Random(seed).sample(range(len(content)), 40)), len(content)]:
        path.write_bytes(content[:end])
        if identify(path):
            items, cursor, skipped = read_on(path, cursor)
            found += items
            assert skipped == 0

    assert found == read_on(sample)[0] != []


@each_sample
def test_reading_may_stop_at_any_step_and_its_cursor_holds_no_words(sample):
    steps = list(read(identify(sample), Cursor()))
    for done, step in enumerate(steps, 1):
        assert read_on(sample, step.cursor)[0] == [i for s in steps[done:] for i in s.items]
        assert not any(message.text[:12] in repr(step.cursor) for message in messages(sample)[:8])


def respaced(content):
    records = map(json.loads, content.splitlines())
    return "\n".join(json.dumps(r, separators=(" , ", " : "), sort_keys=True) for r in records)


@each_sample
@pytest.mark.parametrize(
    "resave",
    [
        lambda content: codecs.BOM_UTF8 + content,
        lambda content: codecs.BOM_UTF8 + b"\r\n" + content.replace(b"\n", b"\r\n"),
        lambda content: content.replace(b"\n", b" \n\n \t\n"),
        lambda content: content.rstrip(),
        lambda content: respaced(content).encode(),
    ],
)
def test_the_way_a_file_was_saved_changes_nothing(path, sample, resave):
    path.write_bytes(resave(sample.read_bytes()))
    items, _, skipped = read_on(path)

    assert (items, skipped) == (read_on(sample)[0], 0)


@each_sample
def test_a_cursor_survives_compression(tmp_path, sample):
    steps = list(read(identify(sample), Cursor()))
    packed = tmp_path / f"{sample.name}.zst"
    packed.write_bytes(zstandard.compress(sample.read_bytes()))

    assert identify(packed).id == identify(sample).id
    assert read_on(packed, steps[4].cursor)[0] == [i for s in steps[5:] for i in s.items]


def test_a_file_that_cannot_be_expanded_is_no_transcript(tmp_path):
    (tmp_path / "r.jsonl.zst").write_bytes(b"not compressed at all")

    assert identify(tmp_path / "r.jsonl.zst") is None


@pytest.mark.parametrize("content", [b"", b"\n", b'{"type": "us', b"Hello\n", b'{"a": 1}\n'])
def test_other_files_are_not_identified(path, content):
    path.write_bytes(content)

    assert identify(path) is None
    assert identify(path.parent) is None


@pytest.mark.parametrize(
    "rewritten",
    [[SECOND], [SECOND, FIRST, FIRST], [claude("user", "u1", "Other rule."), SECOND]],
    ids=["shorter", "longer", "same size"],
)
def test_a_rewritten_file_is_read_from_its_start(path, rewritten):
    _, cursor, _ = read_on(write(path, FIRST, SECOND))
    assert read_on(path, cursor)[0] == []

    assert len(read_on(write(path, *rewritten), cursor)[0]) == len(rewritten)


@pytest.mark.parametrize(
    "line",
    [b"\xff\xfe", b'{"type": "user", "mess', b"[1]", b'{"user": ' + b"[" * 200_000 + b"}"],
    ids=["bytes", "torn", "array", "deep"],
)
def test_an_unreadable_line_is_counted_and_the_rest_is_read(path, line):
    path.write_bytes(encode(FIRST) + line + b"\n" + encode(SECOND))
    items, _, skipped = read_on(path)

    assert (texts(items), skipped) == (["First rule.", "Second rule."], 1)


@pytest.mark.parametrize(
    ("odd", "expected"), [(b"\xff", "\ufffd"), (b"\\ud83d", "?"), (b"\xe2\x80\xa8", "\u2028")]
)
def test_an_odd_character_does_not_cost_its_message(path, odd, expected):
    path.write_bytes(encode(FIRST).replace(b"First ", b"First" + odd))

    assert texts(read_on(path)[0]) == [f"First{expected}rule."]


@pytest.mark.parametrize(
    ("module", "limit"), [(lines, "MAX_LINE_BYTES"), (transcripts, "MAX_MESSAGE_CHARACTERS")]
)
def test_input_past_a_limit_is_skipped_once(path, monkeypatch, module, limit):
    monkeypatch.setattr(module, limit, 500)
    content = encode(FIRST, claude("user", "long", "word " * 400), SECOND)
    path.write_bytes(content[:1500])
    before, cursor, skipped_before = read_on(path)
    path.write_bytes(content)
    after, _, skipped_after = read_on(path, cursor)

    assert texts(before + after) == ["First rule.", "Second rule."]
    assert skipped_before + skipped_after == 1


def test_tool_output_brings_a_step_every_megabyte(path):
    write(path, FIRST, *[tool_result("r", "x" * 100_000)] * 35)

    assert len(list(read(identify(path), Cursor()))) == 1 + 3 + 1


def paths_in(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from paths_in(value[key])


@each_sample
@given(seed=st.integers(), junk=st.sampled_from([None, 7, "\ud800", [], [None], {}, {"a": []}]))
def test_fields_of_any_shape_are_survived(tmp_path_factory, sample, seed, junk):
    records = [json.loads(line) for line in sample.read_bytes().splitlines()]
    for parent, key in random.Random(seed).sample(list(paths_in(records)), 250):
        parent[key] = junk
    path = tmp_path_factory.getbasetemp() / "shapes.jsonl"
    path.write_text("\n".join(map(json.dumps, records)))

    for message in messages(path):
        assert (message.id + message.session).encode()
        assert message.text.encode()
