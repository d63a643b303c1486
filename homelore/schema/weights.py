SAME_ATTRIBUTE = {"bias": -6.0, "attributes_alike": 9.0, "rival_kinds": -1.5, "other_aspect": -1.5}
RELEVANCE = {
    "meaning": 6.0,
    "topic": 3.0,
    "words": 2.0,
    "word_meanings": 6.0,
    "about": 1.5,
    "date": 2.0,
    "attribute": 2.0,
}
CONFIDENCE = {"bias": -4.0, "word_meanings": 10.0}
