"""The programs that have registered to ask members for access (RFC 7591).

Anyone may register, so a registration opens nothing by itself, and neither does its secret.
"""

from homelore.auth.credentials import Credentials, Tables
from homelore.auth.grants import Grants

MOST_UNUSED = 500

_TABLES = Tables("clients", ("CREATE TABLE clients (id TEXT PRIMARY KEY, record TEXT NOT NULL)",))


class Clients:
    def __init__(self, credentials: Credentials) -> None:
        self._credentials = credentials
        self._grants = Grants(credentials)
        credentials.prepare(_TABLES)

    def get(self, client_id: str) -> str | None:
        rows = self._credentials.read("SELECT record FROM clients WHERE id = ?", [client_id])
        return rows[0][0] if rows else None

    def add(self, client_id: str, record: str) -> None:
        """Room is made by dropping the oldest that no member has let in."""
        with self._credentials.transaction() as transaction:
            transaction.execute("INSERT INTO clients VALUES (?, ?)", [client_id, record])
            in_use = self._grants.clients_in_use()
            oldest_first = transaction.execute("SELECT id FROM clients ORDER BY rowid")
            unused = [row for row in oldest_first if row[0] not in in_use]
            transaction.executemany("DELETE FROM clients WHERE id = ?", unused[:-MOST_UNUSED])
