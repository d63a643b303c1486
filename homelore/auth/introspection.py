"""Asking an outside authorization server whether a token is good (RFC 7662)."""

from functools import cached_property
from urllib.parse import quote_plus

import msgspec

from homelore.auth.allowlist import allowed_member
from homelore.auth.credentials import Credentials
from homelore.auth.members import Identity, Members
from homelore.errors import ForbiddenError, UnavailableError
from homelore.models.network import read_key
from homelore.remote.discovery import authorization_server
from homelore.remote.network import is_protected, read, send
from homelore.settings import Settings

_LONGEST_TOKEN = 8192
_NOT_A_TOKEN = ("invalid_token", "unsupported_token_type")  # Some say so, and not "inactive".


class ScopeError(ForbiddenError):
    """The token is good, but for less than this server requires."""


class _Claims(msgspec.Struct):
    active: bool
    sub: str | None = None
    aud: str | list[str] | None = None
    iss: str | None = None
    exp: float | None = None
    nbf: float | None = None
    scope: str | None = None
    client_id: str | None = None
    token_type: str | None = None
    cnf: dict[str, object] | None = None  # It is tied to a key, whose proof we can't check.


class Introspection:
    """No answer is cached, so a revocation over there holds from the very next request."""

    def __init__(self, settings: Settings, credentials: Credentials, audience: str) -> None:
        assert settings.oauth_issuer
        self._issuer = settings.oauth_issuer.rstrip("/")
        self._audience = audience
        self._settings = settings
        self._credentials = credentials
        self._members = Members(credentials)

    def verify(self, token: str) -> Identity | None:
        if len(token) > _LONGEST_TOKEN or not self._is_for_us(claims := self._ask(token)):
            return None
        if missing := set(self._settings.oauth_scopes or ()) - set((claims.scope or "").split()):
            raise ScopeError(
                f"The token lacks the scope {', '.join(sorted(missing))}. Sign in again with it."
            )
        member = allowed_member(self._settings.oauth_allow, claims.sub or "", self._members)
        if member is None:
            raise ForbiddenError(
                f"The account {claims.sub!r} is not one of this server's members. "
                "Ask its owner to add it to oauth.allow."
            )
        return Identity(member, f"assistant {claims.client_id or self._issuer}")

    def _is_for_us(self, claims: _Claims) -> bool:
        now = self._credentials.seconds()
        audiences = claims.aud if isinstance(claims.aud, list) else [claims.aud or ""]
        return (
            claims.active
            and self._audience.rstrip("/") in (audience.rstrip("/") for audience in audiences)
            and (claims.iss or self._issuer).rstrip("/") == self._issuer
            and (claims.exp is None or now < claims.exp)
            and (claims.nbf is None or claims.nbf <= now + 60)  # Clocks differ a little.
            and (claims.token_type or "bearer").lower() in ("bearer", "access_token")
            and not claims.cnf
        )

    def _ask(self, token: str) -> _Claims:
        client_id = self._settings.oauth_client_id
        secret_file = self._settings.oauth_client_secret_file
        if not (client_id and secret_file):
            raise UnavailableError(
                "Tokens can't be checked. Set oauth.client_id and oauth.client_secret_file."
            )
        response = send(
            "POST",
            self._endpoint,
            data={"token": token, "token_type_hint": "access_token"},
            auth=(quote_plus(client_id), quote_plus(read_key(secret_file))),  # RFC 6749, 2.3.1.
        )
        if response.is_success and (claims := read(response, _Claims)):
            return claims
        if (read(response, dict[str, object]) or {}).get("error") in _NOT_A_TOKEN:
            return _Claims(active=False)
        raise UnavailableError(
            f"{self._issuer} did not check the token (HTTP {response.status_code}). Try again. "
            "If it goes on, the server's owner should check oauth.client_id and its secret."
        )

    @cached_property
    def _endpoint(self) -> str:
        endpoint = authorization_server(self._issuer).introspection_endpoint
        if not (endpoint and is_protected(endpoint) and is_protected(self._issuer)):
            raise UnavailableError(
                f"{self._issuer} offers no token introspection over https. Switch it on there."
            )
        return endpoint
