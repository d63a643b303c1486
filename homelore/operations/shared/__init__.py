"""Helpers for more than one group of operations. None of them declares an operation."""
