"""The hello that opens a connection, and the caller that it describes."""

import os
import time
from contextlib import suppress
from datetime import timedelta, timezone, tzinfo
from pathlib import Path
from typing import Annotated, Literal
from zoneinfo import ZoneInfo

import msgspec
from dateutil import tz

from homelore.errors import InvalidError, UsageError
from homelore.household import Household
from homelore.operations.caller import Caller, Daemon
from homelore.schema.limits import NAME_CHARACTERS
from homelore.schema.members import member_id
from homelore.transports.messages import decode_message

_SYSTEM_ZONE = "/etc/localtime"


class Hello(msgspec.Struct, frozen=True, kw_only=True):
    """Unknown fields are ignored and new ones have defaults, so any release can greet any other."""

    version: Annotated[str, msgspec.Meta(max_length=NAME_CHARACTERS)]
    mode: Literal["rpc", "mcp", "stop", "replace"]
    member: str | None = None
    user: str | None = None
    timezone: str | None = None
    tz_variable: str | None = None
    utc_offset: Annotated[int, msgspec.Meta(gt=-86_400, lt=86_400)] = 0
    tools: tuple[str, ...] = ("core",)
    categories: tuple[str, ...] | None = None
    read_only: bool = False
    household: str | None = None
    local: bool = False  # Even after `homelore login`.


def read_hello(line: bytes) -> Hello:
    try:
        return msgspec.convert(decode_message(line), Hello)
    except msgspec.ValidationError as error:
        raise InvalidError(
            f"A connection must open with a hello: {error}. Connect through `homelore`."
        ) from None


def caller_for(hello: Hello, household: Household, daemon: Daemon, default_user: str) -> Caller:
    name = ((hello.user or default_user) if hello.member is None else hello.member).strip()
    if not 0 < len(name) <= NAME_CHARACTERS:
        raise UsageError(f"Give --as or HOMELORE_USER a name of 1 to {NAME_CHARACTERS} characters.")
    return Caller(
        household=household,
        member=member_id(hello.member),
        name=name,
        zone=zone_of(hello),
        categories=hello.categories,
        read_only=hello.read_only,
        daemon=daemon,
    )


def own_zone(name: str | None) -> tzinfo:
    """For a caller over HTTP, who may have none: the zone of this name, or else this machine's."""
    variable, offset = os.environ.get("TZ"), time.localtime().tm_gmtoff
    return zone_of(
        Hello(version="", mode="rpc", timezone=name, tz_variable=variable, utc_offset=offset)
    )


def zone_of(hello: Hello) -> tzinfo:
    """The client's zone. Our own TZ is that of whoever started us, so it is never used."""
    if hello.timezone:
        try:
            return ZoneInfo(hello.timezone)
        except (LookupError, ValueError, OSError):
            raise UsageError(
                f"There is no time zone {hello.timezone[:80]!r}. Set HOMELORE_TIMEZONE, or "
                "timezone in config.toml, to a name such as Europe/Dublin."
            ) from None
    system = _SYSTEM_ZONE if hello.tz_variable is None else hello.tz_variable.removeprefix(":")
    with suppress(LookupError, ValueError, OSError):
        if not system.startswith("/"):
            return ZoneInfo(system)
        if Path(system).is_file():
            name = str(Path(system).resolve()).rpartition("zoneinfo/")[2]  # For the log.
            with Path(system).open("rb") as file:
                return ZoneInfo.from_file(file, key=name)
    if "," in system:  # A POSIX rule with summer time, such as CET-1CEST,M3.5.0,M10.5.0/3.
        with suppress(ValueError):
            return tz.tzstr(system, posix_offset=True)
    return timezone(timedelta(seconds=hello.utc_offset))
