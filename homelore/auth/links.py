"""Links that let one member in once: an invitation, or the one that `homelore web` opens."""

from typing import NamedTuple

from homelore.auth.credentials import Credentials, Tables, fingerprint, new_secret
from homelore.auth.members import Member, Members

_TABLES = Tables(
    "links",
    (
        """CREATE TABLE links (
            hash BLOB NOT NULL UNIQUE,
            member TEXT NOT NULL REFERENCES members (key) ON DELETE CASCADE,
            path TEXT NOT NULL, expires INTEGER NOT NULL,
            PRIMARY KEY (member, path)
        )""",
    ),
)


class Purpose(NamedTuple):
    path: str
    seconds: int


INVITATION = Purpose("/invitation", 7 * 24 * 3600)
SIGN_IN = Purpose("/signin/link", 10 * 60)


class Links:
    def __init__(self, credentials: Credentials, purpose: Purpose) -> None:
        self._credentials = credentials
        self._purpose = purpose
        self._members = Members(credentials)
        credentials.prepare(_TABLES)

    def make(self, member: Member) -> str:
        """Returns the link's path and query. The member's earlier link stops working."""
        secret, (path, seconds) = new_secret(), self._purpose
        self._credentials.write(
            "REPLACE INTO links VALUES (?, ?, ?, ?)",
            [fingerprint(secret), member.key, path, self._credentials.seconds() + seconds],
        )
        return f"{path}?key={secret}"

    def holder(self, secret: str) -> Member | None:
        rows = self._credentials.read(
            "SELECT member FROM links WHERE hash = ? AND path = ? AND expires > ?",
            [fingerprint(secret), self._purpose.path, self._credentials.seconds()],
        )
        return self._members.get(rows[0][0]) if rows else None

    def use(self, secret: str) -> Member | None:
        with self._credentials.transaction():
            if member := self.holder(secret):
                self.end(member)
        return member

    def end(self, member: Member) -> None:
        self._credentials.write(
            "DELETE FROM links WHERE member = ? AND path = ?", [member.key, self._purpose.path]
        )
