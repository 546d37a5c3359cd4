import pytest

from memlora.ui.markup import inline, marked


@pytest.mark.parametrize(
    ("text", "html"),
    [
        ("Use `a` or `b c`.", "Use <code>a</code> or <code>b c</code>."),
        ("用`pnpm`安装", "用<code>pnpm</code>安装"),
        ("No `<b>` or <i>", "No <code>&lt;b&gt;</code> or &lt;i&gt;"),
        ("A lone ` stays, and `` too.", "A lone ` stays, and `` too."),
        ("ache.py`, then `x`", "ache.py`, then <code>x</code>"),
        ("`a\u202eb`", "<code>a\ufffdb</code>"),
    ],
)
def test_inline_code(text, html):
    assert inline(text) == html


def test_a_mark_may_start_inside_code():
    runs = [("Set `ttl=", False), ("15` today", True), (".", False)]

    assert marked(runs) == "Set <code>ttl=<mark>15</mark></code><mark> today</mark>."
