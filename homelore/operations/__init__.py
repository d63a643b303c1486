"""What the product does, one small function each. Importing a module declares its operations."""

from homelore.operations import (  # noqa: F401
    briefing,
    browsing,
    context,
    conversations,
    dates,
    importing,
    profile,
    recall,
    reflect,
    remember,
    upkeep,
)
from homelore.operations.table import OPERATIONS, perform

__all__ = ["OPERATIONS", "perform"]
