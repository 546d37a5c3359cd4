import codecs
import itertools

import pytest

from memlora.symbols.skeleton import skeleton
from tests.symbols.sources import SAMPLES


def outline(checkout, name, source):
    return skeleton(checkout.write({name: source}).project, name)[0]["symbols"]


def described(symbol):
    name = ".".join(filter(None, (symbol["parent"], symbol["name"])))
    return f"{symbol['kind']} {name} | {symbol['signature']}"


@pytest.mark.parametrize("name", SAMPLES)
def test_outline(checkout, name):
    source, expected = SAMPLES[name]
    found = list(map(described, outline(checkout, name, source)))
    assert found == [line.strip() for line in expected.splitlines()]


@pytest.mark.parametrize("name", SAMPLES)
def test_bom_crlf_and_letter_case_change_nothing(checkout, name):
    source = SAMPLES[name][0]
    saved = codecs.BOM_UTF8 + source.replace("\n", "\r\n").encode()
    assert outline(checkout, f"WINDOWS-{name.upper()}", saved) == outline(checkout, name, source)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_file_cut_off_anywhere_is_indexed(checkout, name):
    source = SAMPLES[name][0]
    cuts = {f"{end}/{name}": source[:end] for end in range(0, len(source), 3)}
    assert checkout.write(cuts).indexed() == cuts.keys()


def test_lines_span_the_whole_definition(checkout):
    symbols = outline(checkout, "app.py", SAMPLES["app.py"][0])
    spans = {symbol["name"]: (symbol["line"], symbol["end_line"]) for symbol in symbols}
    assert (spans["TIMEOUT"], spans["Client"], spans["fetch"]) == ((2, 2), (6, 13), (9, 13))


@pytest.mark.parametrize(
    ("name", "source"),
    [
        ("a.py", "def before(): pass\nx = = ) 1\ndef after(): pass\n"),
        ("a.py", b"def before(): pass\n# caf\xe9\ndef after(): pass\n"),
        ("a.ts", "function before() {}\ncall(1, ;\nfunction after() {}\n"),
        ("a.go", "package a\nfunc before() {}\nfunc ) {}\nfunc after() {}\n"),
        ("a.rs", "fn before() {}\nfn ) {}\nfn after() {}\n"),
    ],
)
def test_a_broken_file_yields_what_it_can(checkout, name, source):
    assert {"before", "after"} <= {symbol["name"] for symbol in outline(checkout, name, source)}


def test_deep_nesting_is_cut_short(checkout):
    source = "fn first() {}\n" + "mod m {\n" * 3000 + "}\n" * 3000
    assert outline(checkout, "deep.rs", source)[0]["name"] == "first"


def test_a_parse_that_runs_out_of_time_keeps_the_start(checkout, monkeypatch):
    ticks = itertools.count()
    monkeypatch.setattr("memlora.symbols.parsing.trees.time.thread_time", lambda: next(ticks))
    symbols = outline(checkout, "slow.py", "".join(f"def f{n}(): pass\n" for n in range(2000)))
    assert 100 < len(symbols) < 2000
    assert [symbol["name"] for symbol in symbols[:2]] == ["f0", "f1"]


def test_names_in_any_script_survive_the_chunked_read(checkout):
    names = [f"读取文件{n}" for n in range(1000)]
    symbols = outline(checkout, "zh.py", "".join(f"def {name}(): pass\n" for name in names))
    assert [symbol["name"] for symbol in symbols] == names
