"""One made-up family's twenty years of notes, at any size, and what to ask about them."""

from benchmarks.lifetime.fixed import PROFILED, WINDOWS
from benchmarks.lifetime.notes import Lifetime, Note, size_flag

__all__ = ["PROFILED", "WINDOWS", "Lifetime", "Note", "size_flag"]
