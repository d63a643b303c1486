"""Signing in with GitHub. It is asked who someone is, and for nothing else."""

from base64 import urlsafe_b64encode
from hashlib import sha256
from urllib.parse import urlencode

import msgspec

from homelore.auth.allowlist import allowed_member
from homelore.auth.credentials import Credentials, Tables
from homelore.auth.members import Member, Members
from homelore.errors import ForbiddenError, UnavailableError
from homelore.models.network import read_key
from homelore.remote.network import read, send
from homelore.settings import Settings

_TABLES = Tables(
    "github",
    (
        """CREATE TABLE github_accounts (
            member TEXT NOT NULL REFERENCES members (key) ON DELETE CASCADE,
            login TEXT NOT NULL, id INTEGER NOT NULL,
            PRIMARY KEY (member, login)
        )""",
    ),
)


class _Token(msgspec.Struct):
    access_token: str


class _Account(msgspec.Struct):
    login: str
    id: int


class GitHub:
    def __init__(self, settings: Settings, credentials: Credentials) -> None:
        self._settings = settings
        self._credentials = credentials
        self._members = Members(credentials)
        credentials.prepare(_TABLES)

    def page(self, callback: str, state: str, verifier: str) -> str:
        challenge = urlsafe_b64encode(sha256(verifier.encode()).digest()).rstrip(b"=")
        query = {
            "client_id": self._settings.github_client_id,
            "redirect_uri": callback,
            "state": state,
            "code_challenge": challenge,
            "code_challenge_method": "S256",
        }
        return f"{self._settings.github_url}/login/oauth/authorize?{urlencode(query)}"

    def member_for(self, callback: str, code: str, verifier: str) -> Member:
        account = self._account(self._token(callback, code, verifier))
        entries = [entry.lower() for entry in self._settings.github_allow or ()]
        member = allowed_member(entries, account.login.lower(), self._members)
        if member is None or self._first_id(member, account) != account.id:
            raise ForbiddenError(
                f"The GitHub account {account.login} is not one of this server's members. "
                "Ask its owner to add it to github.allow."
            )
        return member

    def _token(self, callback: str, code: str, verifier: str) -> str:
        if (secret_file := self._settings.github_client_secret_file) is None:
            raise UnavailableError("GitHub is not set up fully. Set github.client_secret_file.")
        form = {
            "client_id": self._settings.github_client_id,
            "client_secret": read_key(secret_file),
            "redirect_uri": callback,
            "code": code,
            "code_verifier": verifier,
        }
        response = send("POST", f"{self._settings.github_url}/login/oauth/access_token", data=form)
        if (token := read(response, _Token)) is None:  # GitHub's refusals have the status 200.
            raise ForbiddenError(
                "GitHub did not confirm the sign-in. Try again. If it goes on, the server's "
                "owner should check github.client_id and its secret."
            )
        return token.access_token

    def _account(self, token: str) -> _Account:
        headers = {"Authorization": f"Bearer {token}"}
        response = send("GET", f"{self._settings.github_api_url}/user", headers=headers)
        if (account := read(response, _Account)) is None:
            raise UnavailableError(f"GitHub answered HTTP {response.status_code}. Try again.")
        return account

    def _first_id(self, member: Member, account: _Account) -> int:
        """A login that is given up can be taken by anyone, so it stays tied to its first id."""
        whose = [member.key, account.login.lower()]
        self._credentials.write(
            "INSERT OR IGNORE INTO github_accounts VALUES (?, ?, ?)", [*whose, account.id]
        )
        query = "SELECT id FROM github_accounts WHERE member = ? AND login = ?"
        return int(self._credentials.read(query, whose)[0][0])
