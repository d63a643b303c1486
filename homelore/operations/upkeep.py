"""How the daemon stands, and setting its indexes right."""

import os
from collections.abc import Iterable

from msgspec.structs import replace

from homelore import __version__
from homelore.errors import ForbiddenError
from homelore.operations.caller import Caller
from homelore.operations.table import operation
from homelore.schema.replies import Reindexing, Status
from homelore.schema.requests import Nothing, Reindex


@operation("status", in_repair=True)
def status(caller: Caller, request: Nothing) -> Status:
    """How many memories there are, how many still wait to be indexed or extracted, and why."""
    household = caller.household

    def seen(ids: Iterable[str]) -> set[str]:
        memories = (household.memories[memory_id] for memory_id in ids)
        return {m.id for m in memories if not m.forgotten and caller.scope.admits(m)}

    with household.lock:
        everything = seen(household.memories)
        embedder, extractor = household.to_embed.progress, household.to_extract.progress
        to_embed = seen(household.to_embed.ids())
        if household.vectors.embedder is None and embedder.state != "off":
            to_embed = everything
        extracts = extractor.state != "off"
        to_extract = seen(household.to_extract.ids() if extracts else ())
        given_up = seen(household.given_up if extracts else ())
        indexing = seen(household.to_read.ids()) | to_embed
    return Status(
        running=True,
        version=__version__,
        pid=os.getpid(),
        db_path=str(household.path),
        socket=caller.daemon.socket,
        memories=len(everything),
        pending=len(indexing | to_extract),
        indexing=len(indexing),
        embedder=replace(embedder, pending=len(to_embed)),
        extractor=replace(extractor, pending=len(to_extract), given_up=len(given_up)),
        settings=caller.daemon.settings,
        damage=household.damage,
        snapshot_error=household.to_snapshot.progress.error,
    )


@operation("reindex", writes=True)
def reindex(caller: Caller, request: Reindex) -> Reindexing:
    """Read every note again, mend the indexes and retry what a model failed on. With full, the
    language model extracts everything again too. It goes on in the background, and never
    touches the log."""
    if caller.categories is not None:
        raise ForbiddenError("Reindexing covers every category. Connect without --categories.")
    caller.household.reindex(full=request.full)
    return Reindexing(status(caller, Nothing()).pending)
