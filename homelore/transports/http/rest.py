"""Every operation as a route."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route

from homelore.transports.calls import call
from homelore.transports.http.failures import json_response
from homelore.transports.http.site import Site
from homelore.transports.messages import decode_message


def rest_routes(site: Site) -> list[BaseRoute]:
    async def perform(request: Request) -> Response:
        caller = await site.caller(request)
        arguments = decode_message(await request.body() or b"{}")
        return json_response(await call(caller, request.path_params["operation"], arguments))

    return [Route("/api/v1/{operation}", perform, methods=["GET", "POST"])]
