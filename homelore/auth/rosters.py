"""The list of members that goes with a backup. No credential does, so none can be revived."""

from pathlib import Path

import msgspec

from homelore.auth.members import Member, Members
from homelore.client.writing import publish
from homelore.errors import DamagedError
from homelore.log import files


def save_roster(members: list[Member], backup: Path) -> None:
    path = _beside(backup)
    with files.explained("write", path), files.draft(path.with_suffix(".partial")) as draft:
        draft.write_bytes(msgspec.json.encode(members))
        publish(draft, path)


def read_roster(backup: Path) -> list[Member]:
    path = _beside(backup)
    try:
        with files.explained("read", path):
            return (
                msgspec.json.decode(path.read_bytes(), type=list[Member]) if path.exists() else []
            )
    except msgspec.DecodeError:
        raise DamagedError(
            f"{path} is damaged, so nothing was changed. Remove it, and add the members again."
        ) from None


def enrol(roster: list[Member], members: Members, household: str) -> None:
    """Each gets a new key, as any new member does."""
    for old in roster:
        members.add(
            household,
            old.name,
            old.role,
            log_id=old.id,
            person=old.person,
            categories=old.categories,
            timezone=old.timezone,
        )


def _beside(backup: Path) -> Path:
    return backup.with_suffix(".members")
