"""Homelore's handlers among a client's hooks. Those of other tools keep their places."""

import shlex
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from homelore.integrations.clients import Client, Hooks
from homelore.integrations.drafts import Draft
from homelore.integrations.hooks import events
from homelore.integrations.json_text import Place
from homelore.integrations.launch import NEVER_FAIL, Launch
from homelore.settings import Settings


class Handler(NamedTuple):
    event: str
    place: Place
    words: list[str]


def can(client: Client, purpose: str) -> bool:
    return purpose in events.EVENTS.get(client.name, {})


def is_recorded(client: Client, settings: Settings) -> bool:
    return can(client, events.RECORD) and bool(
        {client.name, "all"} & {*(settings.hooks_record or ())}
    )


def wanted_hooks(client: Client, launch: Launch, *, context: bool, record: bool) -> dict[str, str]:
    """The command line for each event. Hooks keep to their server's silo, in which nothing can be
    recorded. They act as the owner, so a member's server gets none."""
    if launch.is_a_member:
        return {}
    record = record and not launch.silo
    return {
        event: launch.hook_line(arguments)
        for event, arguments in events.registrations(client.name, context=context).items()
        if record or event != events.EVENTS[client.name][events.RECORD]
    }


def gets_context(client: Client, handlers: list[Handler]) -> bool:
    event = events.EVENTS[client.name].get(events.CONTEXT)
    return any(each.event == event and "--no-context" not in each.words for each in handlers)


def our_handlers(client: Client, draft: Draft) -> list[Handler]:
    assert client.hooks
    handlers = []
    for event in draft.members((client.hooks.key,)):
        for place, handler in _handlers_of(client.hooks, draft, event):
            words = _words_of(handler)
            if _is_ours(words, client.name, event):
                handlers.append(Handler(event, place, words))
    return handlers


def set_hooks(client: Client, draft: Draft, wanted: Mapping[str, str], original: Draft) -> None:
    """Leave exactly one handler of ours for each wanted event, and none for any other."""
    assert client.hooks
    missing = dict(wanted)
    for handler in reversed(our_handlers(client, draft)):  # Removing one moves those after it.
        if handler.event in missing:
            draft.put((*handler.place, "command"), missing.pop(handler.event))
        else:
            _remove(client.hooks, draft, handler, original)
    for event, line in missing.items():
        _add(client, draft, event, line)


def _add(client: Client, draft: Draft, event: str, line: str) -> None:
    hooks = client.hooks
    assert hooks
    for key, value in hooks.preamble.items():
        if draft.get((key,)) is None:
            draft.put((key,), value)
    handler = {**hooks.extras, "command": line}
    if hooks.timed:
        handler["timeout"] = events.time_limit(client.name)
    end = len(draft.elements((hooks.key, event)))
    draft.put((hooks.key, event, end), {"hooks": [handler]} if hooks.grouped else handler)


def _remove(hooks: Hooks, draft: Draft, handler: Handler, original: Draft) -> None:
    alone_in_group = hooks.grouped and len(draft.elements(handler.place[:-1])) == 1
    draft.remove(handler.place[:-2] if alone_in_group else handler.place)
    draft.remove_if_new_and_empty((hooks.key, handler.event), original)
    draft.remove_if_new_and_empty((hooks.key,), original)
    if not draft.get((hooks.key,)):
        for key in hooks.preamble.keys() - original.members(()).keys():
            draft.remove((key,))


def _handlers_of(hooks: Hooks, draft: Draft, event: str) -> Iterator[tuple[Place, object]]:
    """Whatever has another shape, such as a setting kept among the events, is passed over."""
    for index, item in enumerate(_as_list(draft.get((hooks.key, event)))):
        if not hooks.grouped:
            yield (hooks.key, event, index), item
        elif isinstance(item, dict):
            for inner, handler in enumerate(_as_list(item.get("hooks"))):
                yield (hooks.key, event, index, "hooks", inner), handler


def _as_list(value: object) -> list[object]:
    return value if isinstance(value, list) else []


def _words_of(handler: object) -> list[str]:
    line = handler.get("command") if isinstance(handler, dict) else None
    try:
        return shlex.split(line.removesuffix(NEVER_FAIL)) if isinstance(line, str) else []
    except ValueError:
        return []


def _is_ours(words: list[str], client: str, event: str) -> bool:
    """Wherever Homelore was at the time: `…/homelore hook CLIENT EVENT … --db-path FILE`."""
    return words[-2:-1] == ["--db-path"] and any(
        words[index].rpartition("/")[2] in ("homelore", "homelore.pyz")
        and words[index + 1 : index + 4] == ["hook", client, event]
        for index in range(len(words))
    )
