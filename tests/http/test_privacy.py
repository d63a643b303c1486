"""On no transport does a member learn of another's private notes, or of another household.

Ben walks the whole table of operations twice: on a server that holds those secrets, and on one
that never did. Every reply and refusal must be the same.
"""

import json
import os
import re
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import count

import pytest
from anyio.from_thread import start_blocking_portal

from homelore.client import connect, wire
from homelore.client.hello import reach_daemon
from homelore.daemon.ownership import Ownership
from homelore.errors import HomeloreError
from homelore.log import conversations
from homelore.operations import OPERATIONS
from homelore.settings import load_settings
from homelore.transports.socket_server import SocketServer
from tests.operations.test_silos import (
    GUESSES,
    INSIDE,
    MARKED,
    calls,
    furnish_inside,
    furnish_outside,
    number_entries,
)
from tests.support.histories import new_family
from tests.support.hosting import MCP_HEADERS, hosting, tool_call

# Each transport takes another share of an operation's calls. WALK_CALLS=1000 takes them all.
CALLS_PER_OPERATION = int(os.environ.get("WALK_CALLS", "3"))
WORDS = [*GUESSES, INSIDE, "people/Mia", "people/Zqelda", "talk0"]
SECRET_TALK = {"client": "codex", "source_id": "1", "project": "/zqproject"}

# Scores, this server's own paths, and secrets, which are long and random.
_INCIDENTAL = re.compile(r'"score\\?": ?[\d.]+|/[\w/.-]+\.db[\w.]*|[\w+/=-]{30,}')


def keep_secrets(family, patch):
    number_entries(patch, "outside")
    patch.setattr(conversations, "new_id", map("talk{}".format, count()).__next__)
    say = partial(family.say, private=True)
    say(
        "Mia wears size zq33 shoes, a gift from Zqelda",
        category="zqhealth",
        tags=["zqtag"],
        priority=5,
        replaces=[INSIDE],
        entities=[{"name": "Mia", "aliases": ["Zqimi"]}, {"name": "Zqelda", "type": "zqtype"}],
        facts=[{"entity": "Mia", "attribute": "shoe size", "value": "zq33"}],
        relations=[{"subject": "Zqelda", "label": "married_to", "object": "Ben"}],
        dates=[{"entity": "Mia", "occasion": "birthday", "month": 3, "day": 20, "year": 2018}],
    )
    say("Mia's birthday is some time soon, says Zqoltan")
    family.call("forget", id=say("A zqforgotten note on Mia"))
    family.call("correct", id=family.say("Ben's zqpresent is in the shed"), private=True)
    family.call("entity_edit", action="alias", name="Zqelda", to="Zqean")
    family.call("entity_edit", action="merge", name="Zqoltan", to="Mia")
    family.call("fact_edit", action="set", name="Zqelda", attribute="hat", value="zqlarge")
    for path in ("people/Mia", "people/Zqelda", "topics/zqplans"):
        family.call("page_append", path=path, text="A zqkite for Mia", private=True)
    family.call("ingest", messages=[{"role": "user", "text": "Mia and Zqelda"}], **SECRET_TALK)


def house_neighbours(hosted, patch):
    neighbours = hosted.neighbours("zqhouse")
    furnish_inside(neighbours, patch)
    furnish_outside(neighbours, patch)
    for name in ("Ben", "Zqelda"):
        hosted.token(hosted.member(name, "owner", "zqhouse"), "Zqelda")


@contextmanager
def rest(hosted):
    token = hosted.token(hosted.member("Ben"))

    def call(name, arguments):
        response = hosted.post(token, name, **arguments)
        assert response.status_code != 500, response.text
        return f"{response.status_code} {response.text}"

    yield call


@contextmanager
def mcp_over_http(hosted):
    headers = MCP_HEADERS | {"Authorization": f"Bearer {hosted.token(hosted.member('Ben'))}"}
    post = partial(hosted.client.post, "/mcp?tools=all", headers=headers)
    yield lambda name, arguments: post(json=tool_call(name, arguments)).raise_for_status().text


@contextmanager
def socket_served(hosted):
    settings = load_settings(db_path=hosted.family.path, tools="all")

    async def make_server():
        return SocketServer(settings, hosted.daemon, print)

    with Ownership(settings) as ownership, start_blocking_portal() as portal:
        server = portal.call(make_server)
        portal.start_task_soon(server.serve, ownership.listener, lambda: None)
        try:
            yield settings
        finally:
            portal.call(server.stop, "the walk is over")


@contextmanager
def socket_rpc(hosted):
    with socket_served(hosted) as settings, connect(settings, member="Ben", start=False) as daemon:

        def call(name, arguments):
            try:
                return json.dumps(daemon.call(name, arguments))
            except HomeloreError as error:
                return f"{error.code}: {error}"

        yield call


@contextmanager
def mcp_on_socket(hosted):
    with socket_served(hosted) as settings, ExitStack() as opened:
        channel = opened.enter_context(reach_daemon(settings, "mcp", "Ben", start=False).channel)
        lines = opened.enter_context(channel.makefile("rb"))

        def exchange(message):
            channel.sendall(wire.encode(message))
            return next(line for line in lines if line.strip()).decode()

        client = {"name": "walk", "version": "1"}
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": client}
        exchange({"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": hello})
        channel.sendall(wire.encode({"jsonrpc": "2.0", "method": "notifications/initialized"}))
        yield lambda name, arguments: exchange(tool_call(name, arguments))


TRANSPORTS = [rest, mcp_over_http, socket_rpc, mcp_on_socket]


@cache
def steps(transport):
    """Reading comes first, while there is most to read."""
    found = []
    is_mcp = transport in (mcp_over_http, mcp_on_socket)
    for operation in sorted(OPERATIONS.values(), key=lambda op: (op.writes, op.destructive)):
        if operation.tool_set or not is_mcp:
            every = list(calls(operation, WORDS).values())
            stride = len(every) // CALLS_PER_OPERATION + 1
            share = every[TRANSPORTS.index(transport) % stride :: stride]
            found += [(operation.name, arguments) for arguments in (every[0], *share)]
    return found


def walk(transport, patch, *, with_secrets):
    with new_family() as family, hosting(family) as hosted:
        hosted.member("Ben", "owner")  # The most that anyone can be.
        furnish_inside(family, patch)
        if with_secrets:
            keep_secrets(family, patch)
            house_neighbours(hosted, patch)
        family.now = family.now.replace(day=6, minute=0)
        family.catch_up()
        number_entries(patch, "inside", first=1)
        patch.setattr(conversations, "new_id", map("own{}".format, count()).__next__)
        with transport(hosted) as call:
            told = [
                (name, arguments, _INCIDENTAL.sub("", call(name, arguments)))
                for name, arguments in steps(transport)
            ]
        assert family.rows(f"SELECT id FROM entries WHERE target = '{MARKED}'") == []
        return told


@pytest.mark.parametrize("transport", TRANSPORTS, ids=lambda transport: transport.__name__)
def test_no_operation_shows_a_trace_of_a_secret(transport, monkeypatch):
    expected = walk(transport, monkeypatch, with_secrets=False)
    told = walk(transport, monkeypatch, with_secrets=True)
    assert any("size 31" in reply for _, _, reply in told)
    for step, without_secrets in zip(told, expected, strict=True):
        assert step == without_secrets
