"""What the page's forms change. Each answers with one line of text for the user."""

import sqlite3
import threading
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route

from memlora import kinds
from memlora.actions import explicit
from memlora.actions.undo import undo
from memlora.errors import MemloraError
from memlora.models.toolkit import Toolkit
from memlora.project import Project
from memlora.store.database import Store
from memlora.store.opening import writing

MAX_FORM_BYTES = 100_000


class Actions:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._toolkit = Toolkit()
        self._one_at_a_time = threading.Lock()  # The toolkit must load its models only once.

    def route(self) -> Route:
        return Route("/change", self._answer, methods=["POST"])

    async def _answer(self, request: Request) -> Response:
        body = b""
        async for chunk in request.stream():
            body += chunk
            if len(body) > MAX_FORM_BYTES:
                return PlainTextResponse("That is far too long for a memory.", 413)
        form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        try:
            return PlainTextResponse(await run_in_threadpool(self._write, form))
        except MemloraError as error:
            return PlainTextResponse(str(error), 400)
        except (sqlite3.DatabaseError, OSError) as error:
            return PlainTextResponse(f"The store failed: {error}. Run `memlora doctor`.", 500)

    def _write(self, form: dict[str, str]) -> str:
        if form.get("type") not in (None, "", *kinds.TYPES):
            raise MemloraError(f"The type must be one of {', '.join(kinds.TYPES)}.")
        with self._one_at_a_time, writing(self._project) as store:
            return self._change(store, form)

    def _change(self, store: Store, form: dict[str, str]) -> str:
        kind = form.get("type") or None
        match form:
            case {"do": "remember", "text": text}:
                explicit.remember(store, self._toolkit, text, kind, client="ui")
                return "Remembered."
            case {"do": "correct", "id": memory}:
                explicit.correct(store, self._toolkit, memory, form.get("text"), kind, client="ui")
                return "Corrected." if "text" in form else "It is current again."
            case {"do": "forget", "id": memory}:
                explicit.forget([store], memory)
                return "Forgotten."
            case {"do": "choose", "id": kept, "other": dropped}:
                explicit.choose(store, kept, dropped)
                return "Settled: the other one is replaced."
            case {"do": "keep_both", "id": one, "other": other}:
                explicit.keep_both(store, one, other)
                return "Settled: both are kept."
            case {"do": "uphold", "id": memory}:
                explicit.uphold(store, memory)
                return "Settled: it stays."
            case {"do": "undo"}:
                return f"Undid your last {undo([store]).change}."
        raise MemloraError("The page asked for an unknown change. Reload it.")
