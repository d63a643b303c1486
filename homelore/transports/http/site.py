"""What every route shares: the address, the households, and turning a credential into a caller."""

from collections.abc import Awaitable, Callable
from datetime import tzinfo
from zoneinfo import ZoneInfo

import anyio.to_thread
from starlette.requests import Request

from homelore.auth.members import Identity, within_both
from homelore.errors import UnauthorizedError
from homelore.operations.caller import Caller, Daemon
from homelore.settings import Settings

Verifier = Callable[[str], Awaitable[Identity | None]]


class Site:
    def __init__(self, settings: Settings, daemon: Daemon, zone: tzinfo, address: str) -> None:
        """`address` is where it listens, such as http://127.0.0.1:8765."""
        self.settings = settings
        self.daemon = daemon
        self.address = address
        self.url = settings.http_public_url or address
        self.households = daemon.all_households()
        self.credentials = self.households.credentials
        self.members = self.households.members
        self.clock = self.credentials.clock
        self.verifiers: list[Verifier] = [self._verify_token]
        self.challenge = 'Bearer realm="Homelore"'  # The WWW-Authenticate of a 401.
        self.open_to_any_origin: set[str] = set()  # Paths where no cookie counts.
        self._zone = zone

    async def caller(self, request: Request) -> Caller:
        """Whoever holds the request's bearer token. A cookie is never enough here."""
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() != "bearer" or not secret.strip():
            raise UnauthorizedError(
                "This needs a credential. Send Authorization: Bearer TOKEN, with a token from "
                "`homelore token create`."
            )
        for verify in self.verifiers:
            if identity := await verify(secret.strip()):
                return await anyio.to_thread.run_sync(self.caller_for, identity)
        raise UnauthorizedError(
            "That token is unknown, expired or revoked. Sign in again, or ask for a new one."
        )

    def caller_for(self, identity: Identity) -> Caller:
        """Both the member's limits and the credential's apply. It may block to open a file."""
        member = identity.member
        return Caller(
            household=self.households.get(member.household),
            member=member.id,
            name=member.person,
            zone=ZoneInfo(member.timezone) if member.timezone else self._zone,
            categories=within_both(member.categories, identity.categories),
            read_only=identity.read_only or member.role == "read-only",
            daemon=self.daemon,
            identity=identity,
        )

    async def _verify_token(self, secret: str) -> Identity | None:
        return await anyio.to_thread.run_sync(lambda: self.households.tokens.verify(secret))


def client_address(request: Request) -> str:
    """What tries are counted by. Behind a trusted proxy it is the address that was forwarded."""
    return request.client.host if request.client else "unknown"
