"""Which accounts elsewhere are which members. An empty list admits nobody."""

from collections.abc import Iterable

from homelore.auth.members import Member, Members
from homelore.schema.households import FIRST


def allowed_member(entries: Iterable[str] | None, account: str, members: Members) -> Member | None:
    """An entry is `ACCOUNT=MEMBER`, `ACCOUNT=HOUSEHOLD/MEMBER`, or one name that is both."""
    for entry in entries or ():
        listed, equals, whom = (part.strip() for part in entry.rpartition("="))
        if account and account == (listed if equals else whom):
            household, slash, name = whom.partition("/")
            return members.named(FIRST, whom) or (
                members.named(household.lower(), name) if slash else None
            )
    return None
