import pytest

from homelore import __version__
from homelore.cli.main import main
from homelore.cli.parser import COMMANDS, command_parser, parse


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_takes_a_database_and_explains_each_option(name):
    parser = command_parser(name)
    assert "--db-path" in parser.format_help()
    assert [action.dest for action in parser._actions if not action.help] == []


@pytest.mark.parametrize(
    ("argv", "advice"),
    [
        (["recal", "shoes"], "Did you mean `homelore recall`?"),
        (["search", "shoes"], "Did you mean `homelore recall`?"),
        (["user"], "required: ACTION\n  ACTION: add NAME; "),
        (["recall", "--bogus"], "`homelore recall --help` says more"),
        (["--db-path", "x.db", "status"], "name a command first"),
        (["recall", "--limit", "0"], "from 1 to 200"),
        (["recall", "--threshold", "nan"], "from 0 to 1"),
        (["dates", "--days", "soon"], "whole number"),
        (["remember", "a secret", "--as", ""], "this is empty"),
        (["status", "--db-path", ""], "this is empty"),
        (["remember", "Zo\udceb"], "not UTF-8"),
    ],
)
def test_wrong_usage_exits_2_with_advice(argv, advice, capsys):
    with pytest.raises(SystemExit) as ended:
        main(argv)
    assert ended.value.code == 2
    assert advice in capsys.readouterr().err


@pytest.mark.parametrize(
    "argv", [["correct", "abc"], ["call", "recall", "{oops"], ["call", "recall", "[]"]]
)
def test_wrong_usage_starts_no_daemon(argv, home):
    assert main(argv) == 2
    assert list(home.iterdir()) == []


def test_words_may_surround_flags_or_start_with_a_dash():
    assert parse(["correct", "abc", "--author", "Ana", "new", "text"]).words == ["new", "text"]
    assert parse(["remember", "--", "--json"]).words == ["--json"]


@pytest.mark.parametrize(
    ("argv", "shown"),
    [([], "Get started:\n  demo "), (["help"], "Get started:"), (["help", "dates"], "--days")],
)
def test_help(argv, shown, capsys):
    with pytest.raises(SystemExit) as ended:
        main(argv)
    assert ended.value.code == 0
    assert shown in capsys.readouterr().out


def test_version(capsys):
    with pytest.raises(SystemExit):
        main(["--version"])
    assert capsys.readouterr().out == f"homelore {__version__}\n"
