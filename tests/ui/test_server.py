"""Who gets in, and what odd requests get, over real HTTP."""

from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import psutil

from memlora.store import reading
from tests.corrections.desk import state


def send(address, path, form=None, **headers):
    """Return the status, body and headers of one request to the page's own server."""
    connection = HTTPConnection(urlsplit(address).netloc, timeout=60)
    connection.request("POST" if form else "GET", path, form and urlencode(form), headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode(), response.headers


def signed_in(address):
    parts = urlsplit(address)
    cookie = send(address, f"/?{parts.query}")[2]["Set-Cookie"]
    assert "httponly" in cookie.lower() and "samesite=strict" in cookie.lower()
    return {"Cookie": cookie.partition(";")[0], "Origin": f"http://{parts.netloc}"}


def test_only_the_holder_of_the_token_on_this_page_gets_in(project, address, shown):
    forget = {"do": "forget", "id": state(shown, "Deploy on Fridays.")}
    own, port = signed_in(address), urlsplit(address).port
    refused = [
        send(address, "/"),
        send(address, "/?token=%C3%A9"),
        send(address, "/change", forget, Origin=own["Origin"]),
        send(address, "/change", forget, Cookie=own["Cookie"]),
        send(address, "/change", forget, **own | {"Origin": "http://127.0.0.1:1"}),
        send(address, "/", **own | {"Origin": "null"}),
        send(address, "/", Cookie=own["Cookie"], Host=f"other.example:{port}"),
    ]

    assert [status for status, _, _ in refused] == [403] * len(refused)
    status, body, headers = send(address, "/", **own)
    assert status == 200 and "Deploy on Fridays." in body
    assert "default-src 'none'" in headers["Content-Security-Policy"]
    sockets = [s for pid in project.processes() for s in _sockets(pid) if s.status == "LISTEN"]
    assert [tuple(each.laddr) for each in sockets] == [("127.0.0.1", port)]


def test_odd_requests_get_a_plain_answer_and_change_nothing(address, shown):
    memory, own = state(shown, "Deploy on Fridays."), signed_in(address)

    for query in ("page=0", "page=99999999999999999999", "page=²", "shelf=x", 'q="* OR (', "q=\0"):
        assert send(address, "/?" + urlencode([tuple(query.split("="))]), **own)[0] == 200
    for path in ("/inbox?page=7", "/activity?page=-1", "/block?client=x&page=2"):
        assert send(address, path, **own)[0] == 200
    assert send(address, "/memory/ffffff", **own)[0] == 404
    for form in (
        {"do": "purge", "id": memory},
        {"do": "forget"},
        {"do": "correct", "id": memory, "text": " "},
        {"do": "correct", "id": memory, "type": "RETRACTION"},
        {"do": "correct", "id": memory, "scope": "world"},
        {"do": "correct", "id": memory, "paths": '["/etc"]'},
        {"do": "correct", "id": memory, "checks": "[" * 20_000},
        {"do": "correct", "id": memory, "standing": "1"},
        {"do": "choose", "id": memory},
        {"do": "redo"},
    ):
        assert send(address, "/change", form, **own)[0] == 400
    assert [row["text"] for row in reading.list_memories(shown.db)] == ["Deploy on Fridays."]


def test_a_port_that_is_taken_is_named(project, address):
    port = str(urlsplit(address).port)

    done = project.run("ui", "--no-open", "--port", port, check=False)

    assert done.returncode == 1 and f"Cannot listen on port {port}" in done.stderr


def _sockets(pid):
    try:
        return psutil.Process(pid).net_connections()
    except psutil.NoSuchProcess:  # An idle worker may leave at any moment.
        return []
