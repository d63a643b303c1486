"""The routes, put together."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from homelore.errors import HomeloreError, UnauthorizedError
from homelore.transports.http.failures import failure, json_response
from homelore.transports.http.rest import rest_routes
from homelore.transports.http.site import Site


def _routes(site: Site) -> list[BaseRoute]:
    return [
        Route("/healthz", _health),
        *rest_routes(site),
    ]


def build_app(site: Site) -> ASGIApp:
    async def refuse(_request: Request, error: Exception) -> Response:
        assert isinstance(error, HomeloreError)
        response = failure(error)
        if isinstance(error, UnauthorizedError):
            response.headers["WWW-Authenticate"] = site.challenge
        return response

    return Starlette(routes=_routes(site), exception_handlers={HomeloreError: refuse})


async def _health(_request: Request) -> Response:
    return json_response({"ok": True})
