"""The questions that only the family can answer."""

from starlette.responses import Response

from homelore.errors import ConflictError
from homelore.schema.editing import Remedy, Reviewed
from homelore.web.screens import Screen
from homelore.web.sections.choosing import chosen_entity, typed_day
from homelore.web.visits import Done, Visit

_SHOWN = 5


def _questions(visit: Visit) -> Reviewed:
    return visit.ask("review", Reviewed, limit=_SHOWN, offset=visit.number("from"))


def _review(visit: Visit) -> Response:
    questions = _questions(visit)
    following = visit.number("from") + len(questions.result) if questions.more else None
    return visit.page("review.html", questions=questions, following=following)


def _answer(visit: Visit) -> Done:
    """The form only points at a remedy. What is called comes from the queue as it stands now."""
    remedies = {
        f"{item.id} {place} {remedy.when}": remedy
        for item in _questions(visit).result
        for place, remedy in enumerate(item.remedies)
    }
    if not (remedy := remedies.get(visit.typed("key"))):
        raise ConflictError("That question has changed or been settled meanwhile. Look again.")
    arguments = {name: _filled(visit, remedy, value) for name, value in remedy.arguments.items()}
    done = visit.edit(remedy.tool, "Thank you. That is settled.", **arguments)
    return done._replace(undo=None) if remedy.tool == "undo" else done


def _filled(visit: Visit, remedy: Remedy, value: object) -> object:
    match value:
        case "NAME" if remedy.arguments["action"] == "rename":
            return visit.needed("name", "the name")
        case "NAME":
            return chosen_entity(visit, "name").id
        case "OCCASION":
            return visit.needed("occasion", "the occasion")
        case "MM-DD":
            return typed_day(visit)
    return value


def _skip(visit: Visit) -> Done:
    return visit.edit("review_dismiss", "That won’t be asked again.", id=visit.typed("key"))


SCREENS = [Screen("/review", _review, {"answer": _answer, "skip": _skip})]
