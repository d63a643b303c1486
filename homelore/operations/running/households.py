"""The households of one server. Only whoever runs its machine knows of more than their own."""

from functools import partial

from homelore.auth.households import Households
from homelore.operations.caller import Caller
from homelore.operations.table import operation
from homelore.schema.access import HouseholdList, Named, RemovedHousehold, ShownHousehold
from homelore.schema.households import file_of, household_name
from homelore.schema.requests import Nothing
from homelore.settings import path_text

_for_the_keeper = partial(operation, local_only=True, owner_only=True, manages=True, in_repair=True)


@_for_the_keeper("household_add", writes=True)
def household_add(caller: Caller, request: Named) -> ShownHousehold:
    """Start another family's memory, in a file of its own."""
    households, name = caller.daemon.all_households(), household_name(request.name)
    households.add(name)
    return _shown(households, name)


@_for_the_keeper("household_list")
def household_list(caller: Caller, request: Nothing) -> HouseholdList:
    """Every household on this server. The first is called main."""
    households = caller.daemon.all_households()
    return HouseholdList(tuple(_shown(households, name) for name in households.names()))


@_for_the_keeper("household_remove", writes=True, destructive=True)
def household_remove(caller: Caller, request: Named) -> RemovedHousehold:
    """Stop serving a household, and remove its members. Its file is set aside, not deleted."""
    name = household_name(request.name)
    return RemovedHousehold(name, path_text(caller.daemon.all_households().remove(name)))


def _shown(households: Households, name: str) -> ShownHousehold:
    path = file_of(households.first.path, name)
    return ShownHousehold(name, path_text(path), len(households.members.of(name)))
