"""What the product does, one small function each. Importing a group declares its operations."""

from homelore.operations import (  # noqa: F401
    arranging,
    assistants,
    editing,
    members,
    memories,
    pages,
    people,
    running,
    talk,
    transfer,
)
from homelore.operations.table import OPERATIONS, perform

__all__ = ["OPERATIONS", "perform"]
