"""Random edits of the categories, the vocabulary and the templates."""

from hypothesis import strategies as st

ARRANGING_READS = [
    ("categories", {}),
    ("templates", {}),
    ("vocabulary", {"kind": "attribute"}),
    ("vocabulary", {"action": "drift"}),
    ("list", {"category": "school", "descendants": True}),
]


def _one_of(operation, **choices):
    arguments = {name: st.sampled_from(values) for name, values in choices.items()}
    return st.tuples(st.just(operation), st.fixed_dictionaries(arguments))


_CATEGORIES = ["school", "school::trips", "health", "home"]
_ATTRIBUTES = ["shoe size", "shoes", "teacher", "swim teacher", "allergy"]
_LABELS = ["friend_of", "coach_of"]

arrangings = st.one_of(
    _one_of(
        "category_edit", action=["rename", "move"], name=_CATEGORIES, to=_CATEGORIES, force=[True]
    ),
    _one_of(
        "category_edit",
        action=["delete", "restore", "create", "describe"],
        name=_CATEGORIES,
        description=["Ours"],
        force=[True],
    ),
    _one_of(
        "vocabulary_edit", action=["map"], kind=["attribute"], name=_ATTRIBUTES, to=_ATTRIBUTES
    ),
    _one_of(
        "vocabulary_edit",
        action=["define", "remove"],
        kind=["attribute"],
        name=_ATTRIBUTES,
        values=["one", "many"],
    ),
    _one_of("vocabulary_edit", action=["define"], kind=["label"], name=_LABELS, synonyms=["knows"]),
    _one_of(
        "template_edit",
        action=["create", "update", "delete"],
        type=["person", "child"],
        properties=_ATTRIBUTES,
    ),
)
