"""The page's server: on loopback only, behind a token."""

import contextlib
import secrets
import socket
from pathlib import Path

import uvicorn
from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.routing import Mount
from starlette.staticfiles import StaticFiles

from memlora.errors import MemloraError
from memlora.project import Project
from memlora.ui.access import Access
from memlora.ui.actions import Actions
from memlora.ui.pages import Pages

HOST = "127.0.0.1"


class Server:
    """It listens from the moment that it is made, so `address` can be opened before `run`."""

    def __init__(self, project: Project, port: int) -> None:
        try:
            self._socket = socket.create_server((HOST, port))
        except OSError as error:
            raise MemloraError(
                f"Cannot listen on port {port}: {error.strerror}. Leave out --port for a free one."
            ) from error
        port, token = self._socket.getsockname()[1], secrets.token_urlsafe(24)
        self.address = f"http://{HOST}:{port}/?token={token}"
        static = Mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
        self._app = Starlette(
            routes=[*Pages(project).routes(), Actions(project).route(), static],
            middleware=[Middleware(Access, port=port, token=token)],
        )

    def run(self) -> None:
        # No access log: the first request's address holds the token.
        config = uvicorn.Config(self._app, log_level="warning", access_log=False, ws="none")
        with contextlib.suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([self._socket])
