"""The address at which a calendar app follows the family's dates."""

from datetime import datetime

from homelore.auth.feeds import Feeds
from homelore.errors import ForbiddenError
from homelore.operations.caller import Caller
from homelore.operations.table import operation
from homelore.schema.album import CalendarFeed, ManageFeed


@operation("calendar_feed", manages=True)
def calendar_feed(caller: Caller, request: ManageFeed) -> CalendarFeed:
    """Show when your calendar address was made, create one in its place, or revoke it. The address
    is /feeds/SECRET.ics, and its secret is shown only once. It changes no memory, so a read-only
    member may have one."""
    if caller.identity is None:
        raise ForbiddenError("This is for whoever has signed in. Use `homelore web`.")
    feeds, member = Feeds(caller.daemon.all_households().credentials), caller.identity.member
    secret = feeds.create(member) if request.action == "create" else None
    if request.action == "revoke":
        feeds.revoke(member)
    created = feeds.created(member)
    at = datetime.fromtimestamp(created, caller.zone).isoformat() if created else None
    return CalendarFeed(at, secret)
