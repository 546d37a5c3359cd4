"""`install-heads` through a SOCKS proxy, which here is the test's own and goes nowhere."""

import socketserver
import threading

import pytest


class Proxy(socketserver.StreamRequestHandler):
    """Speaks SOCKS 5, then answers as a hub that lacks the file."""

    def handle(self):
        self.rfile.read(self.rfile.read(2)[1])
        self.wfile.write(b"\x05\x00")
        self.rfile.read(10)  # The request to connect, to an IPv4 address.
        self.wfile.write(b"\x05\x00\x00\x01" + bytes(6))
        self.server.requests.append(self.rfile.readline())
        while self.rfile.readline().strip():
            pass
        self.wfile.write(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n")


@pytest.fixture
def proxy():
    with socketserver.TCPServer(("127.0.0.1", 0), Proxy) as server:
        server.requests = []
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def refusal(project, proxy, scheme):
    address = f"127.0.0.1:{proxy.server_address[1]}"
    project.env["MEMLORA_MODELS"] = str(project.home / "models")
    project.env |= {"ALL_PROXY": f"{scheme}://{address}", "HF_ENDPOINT": f"http://{address}"}
    [line] = project.run("install-heads", check=False).stderr.splitlines()
    return line


@pytest.mark.parametrize("scheme", ["socks5", "socks5h"])
def test_the_download_goes_through_it(new_project, proxy, scheme):
    assert "HTTP 404" in refusal(new_project(init=False), proxy, scheme)
    assert proxy.requests[0].startswith(b"GET /")


@pytest.mark.parametrize("scheme", ["socks", "socks4"])
def test_a_kind_that_is_not_supported_gets_one_line(new_project, proxy, scheme):
    assert "proxy" in refusal(new_project(init=False), proxy, scheme)
