"""The arguments and replies of the operations on invitations and on what is signed in."""

from typing import Literal

from homelore.schema.access import OfMember
from homelore.schema.notes import Name, Record

Kind = Literal["assistant", "device", "browser"]


class Link(Record, frozen=True, kw_only=True):
    user: str
    path: str
    expires: str
    url: str | None = None  # None while the server has no address.


class Disconnect(OfMember, frozen=True, kw_only=True):
    id: Name


class ShownConnection(Record, frozen=True, kw_only=True):
    id: str
    name: str
    kind: Kind
    member: str
    created: str
    last_used: str
    read_only: bool
    categories: tuple[str, ...] | None = None


class ConnectionList(Record, frozen=True):
    result: tuple[ShownConnection, ...]


class Disconnected(Record, frozen=True):
    disconnected: str
