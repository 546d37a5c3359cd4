import os

import pytest

from memlora.errors import MemloraError
from memlora.project import Project
from memlora.settings import Settings
from memlora.symbols.code_map import BYTES_PER_TOKEN, code_map_section
from memlora.symbols.index import refresh
from memlora.symbols.render import skeleton_text
from memlora.symbols.skeleton import skeleton
from tests.symbols.conftest import Checkout

SHOP = {
    "shop/money.py": "def round_cents(n): ...\nclass Money:\n  def add(self, other): ...\n",
    "shop/cart.py": "from shop.money import Money\nclass Cart: ...\n# totals use round_cents\n",
    "shop/invoice.py": "from shop.money import Money\ndef sendInvoice(): 'Retries on timeouts'\n",
    "shop/mail.py": "def deliver(): '发送邮件'\n",
    "tests/test_cart.py": "from shop.cart import Cart\ndef test_cart(): ...\n",
    "Shipping.kt": "class ParcelTracker",
}


@pytest.fixture
def shop(checkout):
    for path in checkout.write(SHOP).root.rglob("*.*"):
        os.utime(path, (1e9, 1e9))
    return checkout


def paths(shop, query="", **options):
    return [entry["path"] for entry in skeleton(shop.project, query, **options)]


def code_map(shop):
    refresh(shop.project, str(shop.root))
    return code_map_section(shop.project)


@pytest.mark.parametrize(
    ("query", "best"),
    [
        ("", "shop/money.py"),
        ("round_cents", "shop/money.py"),
        ("sending INVOICES", "shop/invoice.py"),
        ("retry after a timeout", "shop/invoice.py"),
        ("cart", "shop/cart.py"),
        ("cart tests", "tests/test_cart.py"),
        ("邮件", "shop/mail.py"),
        ("track a parcel", "Shipping.kt"),
        ("tests/", "tests/test_cart.py"),
    ],
)
def test_the_best_file_comes_first(shop, query, best):
    assert paths(shop, query)[0] == best


@pytest.mark.parametrize("query", ["zebra", "the", "\"'; --*(", "\0", "\udc80", "x" * 5000])
def test_a_query_that_matches_nothing_finds_nothing(shop, query):
    assert skeleton_text(skeleton(shop.project, query)) == "No file matches."


def test_an_empty_checkout_has_no_map(checkout):
    assert (paths(checkout), paths(checkout, "word"), code_map(checkout)) == ([], [], "")


def test_the_graph_settles_a_tie_of_words(checkout):
    checkout.write({"aa.py": "def fetch(): ...", "zz.py": "def fetch(): ..."})
    checkout.write({"main.py": "from zz import fetch"})
    assert paths(checkout, "fetch", limit=2) == ["zz.py", "aa.py"]


def test_a_long_file_shows_the_symbols_that_match(checkout):
    source = "".join(f"def step{n}(): ...\n" for n in range(30))
    checkout.write({"a.py": source + "class Bank:\n  def refund(self): ..."})
    text = skeleton_text(skeleton(checkout.project, "refunds"))
    assert text.endswith("  32        def refund(self)  (in Bank)\n  and 24 more")


def test_a_file_is_outlined_however_its_path_is_given(shop):
    outline = """shop/money.py (3 lines)
  1         def round_cents(n)
  2-3       class Money
  3           def add(self, other)"""
    for typed in ("money.py", "./money.py", "shop/money.py", str(shop.root / "shop/money.py")):
        assert skeleton_text(skeleton(shop.project, typed, 1, str(shop.root / "shop"))) == outline


def test_what_cannot_be_answered_says_why(shop):
    shop.write({".env": "A=1", "../theirs.py": ""})
    for typed, why in [(".env", "secret"), ("../theirs.py", "outside"), ("a " * 9999, "Shorten")]:
        with pytest.raises(MemloraError, match=why):
            skeleton(shop.project, typed)


def test_the_map_keeps_to_its_budget_and_to_the_central_files(shop):
    shop.project.settings = Settings(code_map_tokens=35)
    section = code_map(shop)
    assert len(section.encode()) <= 35 * BYTES_PER_TOKEN
    assert section.splitlines()[1:] == ["- shop/money.py: Money, round_cents"]
    shop.project.settings = Settings(code_map_tokens=0)
    assert code_map(shop) == ""


def test_the_map_changes_only_with_the_code(shop):
    before = code_map(shop)
    os.utime(shop.root / "shop/mail.py")
    assert code_map(shop) == before
    (shop.root / "shop/mail.py").unlink()
    assert (
        code_map_section(shop.project) == before.replace("\n- shop/mail.py: deliver", "") != before
    )


def test_a_new_worktree_borrows_the_lines_of_its_unchanged_files(shop, tmp_path):
    code_map(shop)
    files = {"shop/money.py": SHOP["shop/money.py"], "shop/cart.py": "class Basket: ..."}
    worktree = Checkout(tmp_path.resolve() / "worktree").write(files)
    worktree.project = Project(str(worktree.root), str(shop.root), "test")

    borrowed = code_map_section(worktree.project)

    assert borrowed.splitlines()[1:] == ["- shop/money.py: Money, round_cents"]
    assert "- shop/cart.py: Basket" in code_map(worktree)


def test_a_recently_edited_file_weighs_more(shop):
    assert "shop/mail.py" not in paths(shop, limit=2)
    shop.write({"shop/mail.py": "def deliver(to): ..."})
    assert "shop/mail.py" in paths(shop, limit=2)
