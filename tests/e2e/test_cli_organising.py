"""Categories, terms and templates, as real processes against a real daemon."""

import shlex

from tests.cli.command_line import homelore


def run(line, **options):
    done = homelore(*shlex.split(line), **options)
    return done.stdout + done.stderr


def test_a_family_gets_organised(monkeypatch):
    monkeypatch.setenv("HOMELORE_CATEGORY_MAX_MEMORIES", "1")
    run("remember 'Mia was born on 3 May 2024' --category home::kids --tag helth")
    assert "is full" in run("remember Another --category home::kids", status=1)
    run("category rename home house")
    assert run("category list") == "house (0 memories, 1 in all)\n  kids (1 memory)\n"
    assert "add force" in run("category delete house", status=1)
    run("category delete house --force")
    assert "homelore undo" not in run("category restore house")

    run(run("vocabulary drift").splitlines()[-1].replace("homelore", ""))
    assert "also helth" in run("vocabulary list tag")
    assert "house::kids · #health" in run("category show house --descendants")

    run("template create person school birthday 'shoe size'")
    assert run("template get person") == "person  school, birthday, shoe size\n"
    assert "Still blank\n  school, shoe size\n" in run("profile Mia")
