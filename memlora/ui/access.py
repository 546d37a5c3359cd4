"""Who may use the page: not other users of this machine, and not other sites in the browser."""

import secrets

from starlette.middleware.base import BaseHTTPMiddleware, RequestResponseEndpoint
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # The browser's cache would otherwise keep words that are purged later.
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class Access(BaseHTTPMiddleware):
    def __init__(self, app: ASGIApp, port: int, token: str) -> None:
        super().__init__(app)
        self._hosts = {f"127.0.0.1:{port}", f"localhost:{port}"}
        self._token = token
        self._cookie = f"memlora-{port}"  # Browsers share cookies among a host's ports.

    async def dispatch(self, request: Request, call_next: RequestResponseEndpoint) -> Response:
        if refusal := self._refusal(request):
            return PlainTextResponse(refusal, 403, HEADERS)
        response = await call_next(request)
        response.headers.update(HEADERS)
        if "token" in request.query_params:
            response.set_cookie(self._cookie, self._token, httponly=True, samesite="strict")
        return response

    def _refusal(self, request: Request) -> str | None:
        host, origin = request.headers.get("host"), request.headers.get("origin")
        if host not in self._hosts:
            return "This page answers only at 127.0.0.1 or localhost."
        if origin != f"http://{host}" and (origin or request.method not in ("GET", "HEAD")):
            return "Other sites cannot use this page."
        token = request.query_params.get("token") or request.cookies.get(self._cookie, "")
        if not secrets.compare_digest(token.encode(), self._token.encode()):
            return (
                "The token is missing or out of date. Open the whole address that `memlora ui` "
                "printed. Use another tab to keep what you have typed in this one."
            )
        return None
