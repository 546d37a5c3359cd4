"""Reading and driving the page."""

import contextlib


def visit(page, address, path=""):
    root, _, token = address.partition("?")
    page.goto(f"{root}{path}{'&' if '?' in path else '?'}{token}")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def words(page):
    return page.locator(".memory .words")


def selected(page):
    return page.locator(".memory.active .words")


def row(page, memory):
    return page.locator(f"[data-row='{memory}']")


def told(page):
    return page.locator("#toast [role=status]")


def draft(page):
    return page.get_by_role("textbox", name="The memory's words")


@contextlib.contextmanager
def saving_slowly(store):
    """Hold the store's write lock, so that no change of the page's can finish meanwhile."""
    with store.transaction():
        yield
