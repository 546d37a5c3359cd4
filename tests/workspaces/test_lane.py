from memlora.hooks import lane
from memlora.workspaces.rules import paths
from tests.workspaces.driver import posix_only


def test_edits_outside_the_write_paths_are_stopped(site, tmp_path):
    view, other = site.view("--read", "A", "--write", "B,NEW.md"), site.view()
    allowed = [
        "B/b.txt",
        "B/new/x",
        "NEW.md",
        "A/../B/b.txt",
        view / "B" / "x",
        tmp_path / "scratch",
    ]
    stray = [
        "A/a.txt",
        "B2/d.txt",
        "B/../x",
        lane.LABEL,
        site.root / "B" / "b.txt",
        other / "B" / "x",
    ]

    assert [path for path in allowed + stray if lane.refusal(str(view), [str(path)])] == stray
    reason = lane.refusal(str(view / "B"), ["b.txt", "../A/a.txt"])
    assert reason.startswith('"../A/a.txt" is outside') and '["B", "NEW.md"]' in reason


def test_a_view_of_everything_still_guards_its_label(site):
    view = site.view("--write", ".")

    assert lane.refusal(str(view), ["anything"]) is None
    assert lane.refusal(str(view), [paths.LABEL])


def test_the_briefing_names_the_lane_and_stays_short(site):
    view = site.view("--read", "A", "--write", "B,NEW.md")
    many = site.view("--write", ",".join(f"{'长' * 20}\n{number}" for number in range(99)))

    assert '"B", "NEW.md". Also copied, to read: "A".' in lane.briefing(str(view / "B"))
    long = lane.briefing(str(many))
    assert len(long.encode()) < 1000 and "\n" not in long and "more listed in" in long
    assert "no write paths" in lane.briefing(str(site.view("--read", "A")))
    assert lane.briefing(str(site.root)) == ""
    (view / lane.LABEL).write_text("{")
    assert lane.briefing(str(view)) == ""


def test_outside_a_view_nothing_is_stopped(site):
    assert lane.refusal(str(site.root), ["A/a.txt", str(site.view() / "x")]) is None


@posix_only
def test_a_symlink_is_judged_by_where_it_leads(site):
    view = site.view("--read", "A", "--write", "B")
    (view / "B" / "link").symlink_to("../A")

    assert lane.refusal(str(view), ["B/link/a.txt"])
