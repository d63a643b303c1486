"""The routes, put together."""

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route
from starlette.types import ASGIApp

from homelore.errors import HomeloreError, InvalidError, NotFoundError, UnauthorizedError
from homelore.transports.http.failures import failure, json_response
from homelore.transports.http.guard import Guard
from homelore.transports.http.mcp_route import McpRoute
from homelore.transports.http.openapi import description
from homelore.transports.http.rest import rest_routes
from homelore.transports.http.site import Site


def _routes(site: Site) -> list[BaseRoute]:
    return [
        Route("/healthz", _health),
        Route("/openapi.json", _describe),
        Route("/mcp", McpRoute(site)),
        *rest_routes(site),
    ]


def build_app(site: Site) -> ASGIApp:
    async def refuse(_request: Request, error: Exception) -> Response:
        assert isinstance(error, HomeloreError)
        response = failure(error)
        if isinstance(error, UnauthorizedError):
            response.headers["WWW-Authenticate"] = site.challenge
        return response

    handlers = {HomeloreError: refuse, HTTPException: _no_route, ClientDisconnect: _nobody_left}
    return Guard(Starlette(routes=_routes(site), exception_handlers=handlers), site)


async def _no_route(_request: Request, error: Exception) -> Response:
    assert isinstance(error, HTTPException)
    allowed = (error.headers or {}).get("Allow")
    advice = f"Use {allowed}" if allowed else "/openapi.json lists the routes"
    kind = NotFoundError if error.status_code == 404 else InvalidError
    response = failure(kind(f"{error.detail.rstrip('.')}. {advice}."), error.status_code)
    response.headers.update(error.headers or {})
    return response


async def _nobody_left(_request: Request, _error: Exception) -> Response:
    """Phones drop connections all the time, and that is no fault to log."""
    return Response(status_code=400)


def _describe(_request: Request) -> Response:
    return Response(description(), media_type="application/json")


async def _health(_request: Request) -> Response:
    return json_response({"ok": True})
