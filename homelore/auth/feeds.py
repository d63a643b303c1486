"""The secrets in calendar addresses. One opens the family's dates, and nothing else."""

from homelore.auth.credentials import Credentials, Tables, fingerprint, new_secret
from homelore.auth.members import Member, Members

_TABLES = Tables(
    "feeds",
    (
        """CREATE TABLE feeds (
            member TEXT PRIMARY KEY REFERENCES members (key) ON DELETE CASCADE,
            hash BLOB NOT NULL UNIQUE, created INTEGER NOT NULL
        )""",
    ),
)


class Feeds:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._members = Members(credentials)
        credentials.prepare(_TABLES)

    def create(self, member: Member) -> str:
        """A member has one, so this ends their last. The secret can't be had again."""
        secret = new_secret()
        row = [member.key, fingerprint(secret), self._credentials.seconds()]
        self._credentials.write("REPLACE INTO feeds VALUES (?, ?, ?)", row)
        return secret

    def revoke(self, member: Member) -> None:
        self._credentials.write("DELETE FROM feeds WHERE member = ?", [member.key])

    def created(self, member: Member) -> int | None:
        rows = self._credentials.read("SELECT created FROM feeds WHERE member = ?", [member.key])
        return next((created for (created,) in rows), None)

    def holder(self, secret: str) -> Member | None:
        query = "SELECT member FROM feeds WHERE hash = ?"
        rows = self._credentials.read(query, [fingerprint(secret)])
        return next((self._members.get(key) for (key,) in rows), None)
