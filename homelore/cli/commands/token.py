"""A program sends a token as `Authorization: Bearer TOKEN`. It is shown once, and only its hash is
kept. Where the member and the token both have limits, both apply."""

from __future__ import annotations

import argparse
import sys

from homelore.cli import options as flags
from homelore.cli.actions import add_actions, named_words
from homelore.cli.daemon_calls import Calls, answer, settings_for
from homelore.cli.terminal import GREEN, Terminal
from homelore.client.places import is_logged_in
from homelore.errors import UsageError
from homelore.schema.limits import DAYS_AHEAD
from homelore.settings import Settings

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_ACTIONS = {"create": "NAME", "list": "", "revoke": "NAME"}


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(parser, _ACTIONS)
    parser.add_argument("--user", type=flags.name, metavar="MEMBER", help="whose, if not yours")
    parser.add_argument(
        "--days", type=flags.Between(int, 1, DAYS_AHEAD), metavar="N", help="expire after this long"
    )
    flags.add_categories(parser, "let it see and save only in these")
    parser.add_argument("--read-only", action="store_true", default=None, help="allow no change")
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    arguments = named_words(options, _ACTIONS)
    action = str(arguments.pop("action"))
    limits = flags.given(options, "days", "categories", "read_only")
    if limits and action != "create":
        raise UsageError(f"`token {action}` takes no limits. Set them with `token create`.")
    show = {"create": _show_created, "list": _show_all, "revoke": _show_revoked}[action]
    answer(options, f"token_{action}", arguments | limits | flags.given(options, "user"), show)
    if action == "create" and not options.json and _is_served_nowhere(settings_for(options)):
        Terminal(sys.stderr).warning(
            "The family server is off. To use this token, set http.listen and run "
            "`homelore restart`."
        )
    return 0


def _is_served_nowhere(settings: Settings) -> bool:
    if settings.http_listen or is_logged_in(settings):
        return False
    with Calls(settings) as daemon:
        return not daemon.call("status", {}).get("listening")


def _described(token: Reply) -> str:
    parts = [f"for {token['user']}"]
    if token["read_only"]:
        parts.append("read-only")
    if "categories" in token:
        parts.append(f"only {', '.join(token['categories'])}")
    if "expires" in token:
        parts.append(f"{'expired' if token.get('expired') else 'expires'} {token['expires'][:10]}")
    return "; ".join(parts)


def _show_created(out: Terminal, token: Reply) -> None:
    """The secret alone is the output, so that a script can take it."""
    news = f"Made {token['name']} ({_described(token)}). Copy it now: it isn't shown again."
    Terminal(sys.stderr).line(news, GREEN)
    out.line(token["token"])


def _show_all(out: Terminal, tokens: Reply) -> None:
    rows = [
        (token["name"], f"{_described(token)}; last used: {token.get('last_used', 'never')[:10]}")
        for token in tokens["result"]
    ]
    out.table(rows, "")
    if not rows:
        out.line("There are no tokens. Make one with: homelore token create NAME")


def _show_revoked(out: Terminal, reply: Reply) -> None:
    out.line(f"Revoked {reply['user']}'s token {reply['revoked']}.", GREEN)
