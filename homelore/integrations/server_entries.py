"""Homelore's entry in a client's list of MCP servers."""

from contextlib import suppress

from homelore.integrations.clients import Servers
from homelore.integrations.drafts import ConfigError, Draft
from homelore.integrations.launch import SILO_VARIABLES, Launch, parse_launch

NAME = "homelore"


def registered_launch(servers: Servers, draft: Draft) -> Launch | None:
    """None if there is no entry, or if it runs something else."""
    launch = _launch_of(servers, draft, NAME)
    return launch if launch and launch.is_direct else None


def launches_by_other_names(servers: Servers, draft: Draft) -> dict[str, Launch]:
    found = {}
    for name in draft.members((servers.key,)):
        with suppress(ConfigError):  # The shape of another server's entry is not our business.
            if name != NAME and (launch := _launch_of(servers, draft, name)):
                found[name] = launch
    return found


def require_name_free(servers: Servers, draft: Draft) -> None:
    if draft.members((servers.key, NAME)) and registered_launch(servers, draft) is None:
        raise ConfigError(
            f"{draft.path} already has a different server called {NAME}, or one that is run "
            "through another program. Rename it or remove it, if this Homelore is to be used."
        )


def _launch_of(servers: Servers, draft: Draft, name: str) -> Launch | None:
    place = servers.key, name
    command = draft.get((*place, "command"))
    words = [command, *draft.elements((*place, "args"))]
    if servers.command_is_list:
        words = draft.elements((*place, "command"))
    environment = draft.members((*place, servers.environment_key))
    if not all(isinstance(each, str) for each in [*words, *environment.values()]):
        return None
    return parse_launch(words, environment)


def is_switched_off(servers: Servers, draft: Draft) -> bool:
    entry = draft.members((servers.key, NAME))
    return entry.get("enabled") is False or entry.get("disabled") is True


def add_server(servers: Servers, draft: Draft, launch: Launch) -> None:
    place = servers.key, NAME
    program, *arguments = launch.words
    command: dict[str, object] = {"command": program, "args": arguments}
    if servers.command_is_list:
        command = {"command": launch.words}
    if not draft.members(place):
        environment = {servers.environment_key: dict(launch.environment)}
        draft.put(place, {**servers.extras, **command, **environment})
        return
    require_name_free(servers, draft)
    # Key by key, so that whatever its user has added stays.
    for key, value in command.items():
        draft.put((*place, key), value)
    for variable, value in launch.environment.items():
        draft.put((*place, servers.environment_key, variable), value)
    for variable in draft.members((*place, servers.environment_key)):
        if variable in SILO_VARIABLES and variable not in launch.environment:
            draft.remove((*place, servers.environment_key, variable))


def remove_server(servers: Servers, draft: Draft, original: Draft) -> None:
    """An entry that was written by hand stays, or comes back if `install` has changed it."""
    launch = registered_launch(servers, draft)
    if launch is None or not launch.is_from_install:
        return
    earlier = registered_launch(servers, original)
    if earlier and not earlier.is_from_install:
        environment = servers.key, NAME, servers.environment_key
        for key in ("command", "args"):
            draft.restore((servers.key, NAME, key), original)
        for variable in ("HOMELORE_CONFIG", "HOMELORE_MODEL_DIR", *SILO_VARIABLES):
            draft.restore((*environment, variable), original)
        draft.remove_if_new_and_empty(environment, original)
    else:
        draft.remove((servers.key, NAME))
        draft.remove_if_new_and_empty((servers.key,), original)
