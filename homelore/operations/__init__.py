"""What the product does, one small function each. Importing a module declares its operations."""

from homelore.operations import (  # noqa: F401
    archive,
    briefing,
    browsing,
    context,
    conversations,
    dates,
    exporting,
    history,
    importing,
    merging,
    profile,
    recall,
    reflect,
    remember,
    safekeeping,
    upkeep,
)
from homelore.operations.table import OPERATIONS, perform

__all__ = ["OPERATIONS", "perform"]
