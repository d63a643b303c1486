"""A small database in the shape that homelore 0.2.0 gives its own."""

import sqlite3
from contextlib import closing

_CONTENT = """
    CREATE TABLE memories (id INTEGER PRIMARY KEY, text, author, created_at, event_date, embedding);
    CREATE TABLE entities (id INTEGER PRIMARY KEY, name);
    CREATE TABLE entity_aliases (entity_id, alias);
    CREATE TABLE relations (memory_id, subject_id, label, object_id);
    CREATE TABLE special_dates (memory_id, entity_id, label, month, day, year);
    CREATE TABLE mentions (memory_id, entity_id);
    INSERT INTO memories VALUES
        (1, 'The little one arrived safely', 'Maja', '{created_at}', '2015-04-03', x'00'),
        (2, 'A day to mark', 'Erik', '2023-06-01T08:00:00+00:00', NULL, x'00');
    INSERT INTO entities VALUES (1, 'Maja'), (2, 'Zoë');
    INSERT INTO entity_aliases VALUES (2, 'Sprout');
    INSERT INTO mentions VALUES (1, 1), (1, 2), (2, 1);
    INSERT INTO relations VALUES (1, 1, 'parent_of', 2);
    INSERT INTO special_dates VALUES
        (1, 2, 'birthday', 4, 3, 2015), (2, 1, 'birthday', 4, 31, NULL);
"""


def old_database(path, created_at="2023-05-01T20:14:00+00:00"):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(_CONTENT.format(created_at=created_at))
    return path
