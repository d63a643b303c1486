"""Finding an authorization server's endpoints (RFC 8414), and a resource's server (RFC 9728)."""

import msgspec

from homelore.errors import UnavailableError
from homelore.remote.network import origin, read, send


class ProtectedResource(msgspec.Struct, frozen=True):
    resource: str
    authorization_servers: tuple[str, ...]
    scopes_supported: tuple[str, ...] = ()


class AuthorizationServer(msgspec.Struct, frozen=True):
    issuer: str
    token_endpoint: str
    device_authorization_endpoint: str | None = None
    introspection_endpoint: str | None = None
    revocation_endpoint: str | None = None
    scopes_supported: tuple[str, ...] = ()


def protected_resource(url: str) -> ProtectedResource:
    response = send("GET", f"{url}/.well-known/oauth-protected-resource")
    found = read(response, ProtectedResource)
    if not (found and found.authorization_servers):
        raise UnavailableError(
            f"{url} does not say how to sign in (HTTP {response.status_code}). Check that it is "
            "the address in the server's http.public_url, with the same http or https."
        )
    return found


def authorization_server(issuer: str) -> AuthorizationServer:
    """RFC 8414 puts the issuer's path last. OpenID Connect has the same document, path first."""
    issuer = issuer.rstrip("/")
    path = issuer.removeprefix(origin(issuer))
    for address in (
        f"{origin(issuer)}/.well-known/oauth-authorization-server{path}",
        f"{issuer}/.well-known/openid-configuration",
    ):
        found = read(send("GET", address), AuthorizationServer)
        if found and found.issuer.rstrip("/") == issuer:
            return found
    raise UnavailableError(
        f"{issuer} publishes no metadata under that name. Check the authorization server's issuer."
    )
