import shutil
import subprocess

import pytest

from benchmarks.harness import program
from memlora.project import require_project
from memlora.store.database import Store
from memlora.store.personal import personal
from tests.support.fixtures import missing

BROWSERS = ("chromium", "chromium-browser", "google-chrome")


@pytest.fixture
def shown(project, monkeypatch):
    """The store that the page shows."""
    monkeypatch.setenv("HOME", str(project.home))  # Its git settings say who "you" are.
    monkeypatch.setenv("MEMLORA_HOME", str(project.home / ".memlora"))
    with Store(require_project(str(project.root))) as opened:
        yield opened


@pytest.fixture
def mine(shown):
    """The personal store."""
    with Store(personal(shown.project)) as opened:
        yield opened


@pytest.fixture
def address(project):
    """What a running `memlora ui` printed."""
    command = [program(), "ui", "--no-open"]
    with subprocess.Popen(
        command, cwd=project.root, env=project.env, stdout=subprocess.PIPE, text=True
    ) as server:
        yield server.stdout.readline().strip()
        server.kill()


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    chromium = next(filter(None, map(shutil.which, BROWSERS)), None)
    if chromium is None:
        missing("Chromium is not on the PATH")
    with sync_playwright() as playwright:
        options = ["--disable-background-networking", "--disable-component-update"]
        yield playwright.chromium.launch(executable_path=chromium, args=options)


@pytest.fixture
def page(browser, address):
    """A tab that must throw no error, break no security policy, and load nothing from outside."""
    from playwright.sync_api import expect

    expect.set_options(timeout=30_000)
    faults, origin = [], address.partition("?")[0]
    tab = browser.new_page()
    tab.on("pageerror", faults.append)
    tab.on("dialog", faults.append)
    tab.on("console", lambda line: "Security Policy" in line.text and faults.append(line.text))
    tab.on("request", lambda request: request.url.startswith(origin) or faults.append(request.url))
    yield tab
    tab.close()
    assert faults == []
