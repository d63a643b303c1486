"""Who comes from whom, so that no edit makes somebody their own parent."""

from homelore.indexes.people.kinship import Kinship


def descends(young: str, old: str, kinship: Kinship, *, but: frozenset[str] = frozenset()) -> bool:
    """By what was told, `but` for the tie between these two."""
    reached, waiting = {young}, [young]
    while waiting:
        child = waiting.pop()
        elders = {*kinship.told(child, "parent"), *kinship.told(child, "grandparent")}
        new = {elder for elder in elders if {child, elder} != but} - reached
        reached |= new
        waiting += new
    return old in reached
