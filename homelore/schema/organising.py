"""The arguments and results of the operations on categories, the vocabulary and templates."""

from typing import Annotated, Literal

from msgspec import Meta

from homelore.schema.glossary import TermKind
from homelore.schema.notes import Name, Names, Record, Value
from homelore.schema.requests import Request


class ListCategories(Request, frozen=True, kw_only=True):
    name: Annotated[Name | None, Meta(description="Only this branch")] = None


class CategoryShown(Record, frozen=True):
    name: str
    memories: int  # Its own,
    total: int  # and with those of its descendants.
    description: str | None = None


class CategoriesShown(Record, frozen=True):
    result: tuple[CategoryShown, ...]  # Each comes just before its descendants.
    deleted: tuple[str, ...] = ()  # These can be restored.
    more: str | None = None


class EditCategory(Request, frozen=True, kw_only=True):
    action: Literal["create", "describe", "rename", "move", "delete", "restore"]
    name: Name
    description: Value | None = None
    to: Annotated[
        Name | None, Meta(description="rename: the whole new name. move: the parent, if any")
    ] = None
    force: Annotated[
        bool, Meta(description="Delete one that holds memories, or merge into one that exists")
    ] = False


class ListTerms(Request, frozen=True, kw_only=True):
    action: Literal["list", "drift"] = "list"
    kind: TermKind | None = None


class TermShown(Record, frozen=True):
    kind: TermKind
    name: str
    synonyms: tuple[str, ...] = ()
    inverse: str | None = None
    many: bool = False
    own: bool = False  # The family defined it.
    uses: int = 0
    suggestion: str | None = None  # In the drift report: the term that it probably means.


class TermsShown(Record, frozen=True):
    result: tuple[TermShown, ...]
    more: str | None = None


class EditTerm(Request, frozen=True, kw_only=True):
    action: Literal["define", "map", "remove"]
    kind: TermKind
    name: Name
    to: Annotated[Name | None, Meta(description="map: the term to use in its place")] = None
    synonyms: Names = ()
    inverse: Annotated[Name | None, Meta(description="A label read from the other end")] = None
    values: Annotated[
        Literal["one", "many"] | None, Meta(description="How many an attribute holds at once")
    ] = None


class ListTemplates(Request, frozen=True, kw_only=True):
    type: Name | None = None


class TemplateShown(Record, frozen=True):
    type: str
    properties: tuple[str, ...]
    starter: bool = False  # It is only on offer. To create it with no properties takes it up.


class TemplatesShown(Record, frozen=True):
    result: tuple[TemplateShown, ...]
    more: str | None = None


class EditTemplate(Request, frozen=True, kw_only=True):
    action: Literal["create", "update", "delete"]
    type: Annotated[Name, Meta(description="Such as child, pet or car")]
    properties: Annotated[Names, Meta(description="To add: school, shoe size, birthday")] = ()
    remove: Names = ()
