import sqlite3
import stat
from contextlib import closing

import pytest

from homelore.errors import StorageError
from homelore.household import Household
from homelore.log import migrations
from homelore.log.database import Database

FULL = 2


def pragma(connection, name):
    return connection.execute(f"PRAGMA {name}").fetchone()[0]


def add_column(name):
    return lambda connection: connection.execute(f"ALTER TABLE entries ADD COLUMN {name}")


def fail_halfway(connection):
    connection.execute("ALTER TABLE entries ADD COLUMN half")
    connection.execute("UPDATE entries SET payload = NULL")
    raise sqlite3.OperationalError("disk I/O error")


@pytest.fixture
def steps():
    """The migrations, for a test to add to."""
    shipped = list(migrations.MIGRATIONS)
    yield migrations.MIGRATIONS
    migrations.MIGRATIONS[:] = shipped


def test_a_write_is_flushed_to_the_disk_before_it_is_acknowledged(family):
    family.reopen()  # These settings belong to a connection, not to the file.
    with family.household.database.transaction() as writer:
        assert pragma(writer, "journal_mode") == "wal"
        assert pragma(writer, "synchronous") == FULL
        assert pragma(writer, "fullfsync") == 1
        assert pragma(writer, "secure_delete") == 1


def test_only_one_connection_can_write(family):
    with pytest.raises(StorageError, match="readonly"):
        family.rows("DELETE FROM entries")


def test_a_read_neither_waits_for_a_write_nor_sees_half_of_it(family):
    family.say("The spare key is under the pot")
    with family.household.database.transaction() as writer:
        writer.execute("DELETE FROM words")
        assert len(family.recall("spare key")) == 1
        assert family.rows("SELECT count(*) FROM words") == [(1,)]


def test_a_clean_close_leaves_one_file_that_only_its_owner_can_read(family):
    family.say("The spare key is under the pot")
    family.household.close()
    assert list(family.path.parent.iterdir()) == [family.path]
    assert stat.S_IMODE(family.path.stat().st_mode) == 0o600


def test_a_save_that_cannot_be_written_leaves_nothing_behind(family):
    with family.household.database.transaction() as writer:
        writer.execute(f"PRAGMA max_page_count = {pragma(writer, 'page_count')}")
    with pytest.raises(StorageError, match="free space"):
        family.say("A long story. " * 1_000)
    assert family.call("status")["memories"] == 0
    assert family.rows("SELECT * FROM entries") == []


def test_migrations_keep_every_memory_and_run_once(family, steps):
    kept, forgotten = family.say("Mia wears size 31"), family.say("Leo likes plums")
    family.call("forget", id=forgotten)
    steps += [add_column("one"), add_column("two")]
    family.reopen()
    family.reopen()
    assert family.rows("PRAGMA user_version") == [(len(steps),)]
    assert family.rows("SELECT one, two FROM entries") == [(None, None)] * 3
    assert [memory["id"] for memory in family.call("list")["result"]] == [kept]


def test_a_migration_that_fails_is_undone_but_those_before_it_stay(family, steps):
    family.say("Mia wears size 31")
    steps += [add_column("one"), fail_halfway]
    with pytest.raises(StorageError):
        family.reopen()
    with closing(sqlite3.connect(family.path)) as connection:
        assert pragma(connection, "user_version") == len(steps) - 1
        assert connection.execute("SELECT * FROM entries").description[-1][0] == "one"

    steps[-1] = add_column("two")
    family.reopen()
    assert family.recall("size")[0]["text"] == "Mia wears size 31"


def test_a_newer_format_is_refused_and_left_untouched(family):
    family.say("Mia wears size 31")
    with pytest.raises(StorageError, match="newer Homelore"):
        family.reopen(f"PRAGMA user_version = {len(migrations.MIGRATIONS) + 1}")
    before = family.path.read_bytes()
    with pytest.raises(StorageError, match="upgrade"):
        Database(family.path).open()
    assert family.path.read_bytes() == before
    assert list(family.path.parent.iterdir()) == [family.path]


def test_a_newer_format_is_refused_while_it_is_only_in_the_wal(family):
    with family.household.database.transaction() as writer:
        writer.execute(f"PRAGMA user_version = {len(migrations.MIGRATIONS) + 1}")
    with pytest.raises(StorageError, match="newer Homelore"):
        Household(family.path)


@pytest.mark.parametrize("payload", ["'{broken'", "'{}'", "NULL"])
def test_a_damaged_entry_is_named_and_never_passed_over(family, payload):
    damaged = family.say("Mia wears size 31")
    with pytest.raises(StorageError, match=damaged):
        family.reopen(f"UPDATE entries SET payload = {payload}")
