"""What the product does, one small function each. Importing a module declares its operations."""

from homelore.operations import (  # noqa: F401
    archive,
    briefing,
    browsing,
    categories,
    consolidating,
    context,
    conversations,
    dates,
    entities,
    entity_edits,
    exporting,
    fact_edits,
    history,
    importing,
    merging,
    profile,
    recall,
    reflect,
    relation_edits,
    remember,
    review,
    safekeeping,
    templates,
    upkeep,
    vocabulary,
)
from homelore.operations.table import OPERATIONS, perform

__all__ = ["OPERATIONS", "perform"]
