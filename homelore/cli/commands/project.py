"""A folder, a git remote or a name means one project, whose page is areas/NAME. `which` shows the
project of any of them, or of this folder. `add` registers a folder, by default this one, or a
remote under a name. `rename` onto a name in use merges the two."""

from __future__ import annotations

import argparse
import os

from homelore.cli import options as flags
from homelore.cli.actions import add_actions, named_words
from homelore.cli.daemon_calls import answer
from homelore.cli.terminal import BOLD, Terminal
from homelore.cli.views import show_edited, show_more
from homelore.client.repositories import locate
from homelore.errors import UsageError
from homelore.schema.projects import plain_folder, plain_remote

TYPE_CHECKING = False
if TYPE_CHECKING:
    from homelore.cli.daemon_calls import Reply

_ACTIONS = {
    "list": "",
    "which": "[PLACE]",
    "add": "NAME [PLACE]",
    "rename": "NAME TO",
    "remove": "NAME",
}


def configure(parser: argparse.ArgumentParser) -> None:
    add_actions(parser, _ACTIONS)
    flags.add_limit(parser, 50, "projects")
    flags.add_cursor(parser)
    flags.add_common(parser)


def run(options: argparse.Namespace) -> int:
    words = named_words(options, _ACTIONS)
    place = str(words.pop("place", "."))
    if options.action == "list":
        answer(options, "projects", flags.given(options, "limit", "cursor"), _show)
    elif options.action == "which":
        folder, remote = _located(place)
        project = folder or (None if remote else place)
        answer(options, "projects", {"project": project, "remote": remote}, _show)
    else:
        if options.action == "add":
            words["folder"], words["remote"] = _located(place)
            if not (words["folder"] or words["remote"]):
                raise UsageError("That is neither a folder nor a git remote. Give one of those.")
        answer(options, "project_edit", words, show_edited)
    return 0


def _located(place: str) -> tuple[str | None, str | None]:
    """Its folder and its remote, whose credentials never leave this process."""
    if os.path.isdir(place):  # noqa: PTH112 (Path.is_dir raises for a name that is too long)
        folder, remote = locate(os.path.realpath(place))
        return flags.text(folder), remote
    folder_elsewhere = plain_folder(place)
    return folder_elsewhere, None if folder_elsewhere else plain_remote(place)


def _show(out: Terminal, listed: Reply) -> None:
    if not listed["result"]:
        out.line("No project was found. To register this folder: homelore project add NAME")
    for project in listed["result"]:
        out.line(project["name"], BOLD)
        labels = {"aliases": "was", "remotes": "remote", "folders": "folder"}
        rows = [(label, each) for key, label in labels.items() for each in project.get(key, ())]
        out.table([("page", project["page"]), *rows])
    show_more(out, listed)
