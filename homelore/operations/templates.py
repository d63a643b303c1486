"""What the family wants to know of each type of entity, and what is still blank."""

from homelore.errors import InvalidError, NotFoundError
from homelore.indexes.arrangement import Arrangement
from homelore.operations.caller import Caller
from homelore.operations.history import make_edit
from homelore.operations.organising import arrangement_of, hint, require_whole_view, within_room
from homelore.operations.table import operation
from homelore.schema.editing import Edited
from homelore.schema.edits import SetTemplate
from homelore.schema.glossary import term_key
from homelore.schema.organising import EditTemplate, ListTemplates, TemplateShown, TemplatesShown

_MOST_PROPERTIES = 40


@operation("templates", tool_set="organize")
def templates(caller: Caller, request: ListTemplates) -> TemplatesShown:
    """The properties that the family wants for each type of entity, or for one type. profile lists
    those still missing as blank."""
    arrangement = arrangement_of(caller)
    found = [_find(arrangement, request.type)] if request.type else arrangement.templates.values()
    shown = [TemplateShown(one.type, one.properties) for one in found]
    return TemplatesShown(*within_room(sorted(shown, key=lambda one: one.type), "Name one type"))


@operation("template_edit", writes=True, tool_set="organize")
def template_edit(caller: Caller, request: EditTemplate) -> Edited:
    """Create, update or delete the template of a type. It changes no memory."""
    require_whole_view(caller)
    with caller.household.writing:
        arrangement = arrangement_of(caller)
        if request.action != "create":
            old = _find(arrangement, request.type)
        elif arrangement.type_key(request.type) in arrangement.templates:
            raise InvalidError(f"{request.type} has a template already. Use update.")
        else:
            old = SetTemplate(" ".join(request.type.split()))
        properties = () if request.action == "delete" else _revised(old, request)
        return make_edit(caller, SetTemplate(old.type, properties))


def _find(arrangement: Arrangement, entity_type: str) -> SetTemplate:
    known = arrangement.templates
    if template := known.get(arrangement.type_key(entity_type)):
        return template
    raise NotFoundError(f"There is no template for {entity_type!r}.{hint(entity_type, known)}")


def _revised(old: SetTemplate, request: EditTemplate) -> tuple[str, ...]:
    kept = {term_key(name): name for name in old.properties}
    for name in request.remove:
        if not kept.pop(term_key(name), None):
            had = ", ".join(old.properties) or "none"
            raise NotFoundError(f"That template has no property {name!r}. It has: {had}.")
    for name in filter(term_key, request.properties):
        kept.setdefault(term_key(name), " ".join(name.split()))
    if not 0 < len(kept) <= _MOST_PROPERTIES:
        raise InvalidError(f"A template has 1 to {_MOST_PROPERTIES} properties. Add or drop some.")
    if tuple(kept.values()) == old.properties:
        raise InvalidError("That changes nothing. Name properties to add or to remove.")
    return tuple(kept.values())
