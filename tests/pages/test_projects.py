import subprocess

import pytest

from homelore.client.repositories import locate
from homelore.errors import InvalidError
from homelore.log.entries import Draft
from homelore.schema.notes import Note
from homelore.schema.projects import plain_remote
from tests.support.paging import erik, read, write, written

REMOTE = "example.org/ana/treehouse"


def said_in(family, text, project, remote=None, **fields):
    note = Note(
        text=text, author="Ana", created_at=family.now, project=project, remote=remote, **fields
    )
    family.household.append(family.caller().stamp(), [Draft("remember", note)])


def which(family, project=None, **arguments):
    found = family.call("projects", project=project, **arguments)["result"]
    return found[0]["name"] if found else None


@pytest.mark.parametrize(
    "spelling",
    [
        "git@example.org:ana/treehouse.git",
        "example.org:/ana/treehouse",
        "ssh://git@ssh.example.org:2222/ana/treehouse.git/",
        "git+https://www.Example.org/Ana/Treehouse.git#main",
        "https://ana:p@ss/w:rd@example.org/ana/treehouse?token=secret",
        "git://example.org//ana/treehouse",
        REMOTE,
    ],
)
def test_a_remote_has_one_spelling_and_no_credentials(spelling):
    assert plain_remote(spelling) == REMOTE


@pytest.mark.parametrize("text", ["treehouse", "/code/a", "../a", "C:\\code\\a", "file:///code/a"])
def test_a_name_or_a_folder_is_no_remote(text):
    assert plain_remote(text) is None


def test_both_of_azures_spellings_meet():
    by_web = plain_remote("https://org@dev.azure.com/org/team/_git/repo")
    assert by_web == plain_remote("git@ssh.dev.azure.com:v3/org/team/repo")


def test_a_subfolder_and_a_worktree_lead_to_the_main_checkout(tmp_path):
    main, tree = tmp_path / "main checkout", tmp_path / "fix"
    (main / "src").mkdir(parents=True)
    for command in (
        "init -q",
        "remote add fork git@example.org:bo/treehouse",
        f"remote add origin https://ana:secret@{REMOTE}.git",
        "-c user.name=Ana -c user.email=ana@example.org commit -q --allow-empty -m Start",
        "worktree add -q ../fix",
    ):
        subprocess.run(["git", *command.split()], cwd=main, check=True)
    assert locate(str(main / "src")) == locate(str(tree / "gone")) == (str(main), REMOTE)
    assert locate(str(tmp_path / "plain")) == (str(tmp_path / "plain"), None)


def test_a_folder_a_remote_and_a_name_reach_one_page(family):
    said_in(family, "We build with larch", "/code/th", REMOTE)
    said_in(family, "No nails", "/code/th/docs")
    said_in(family, "Small talk", "/home/ana")
    write(family, "areas/Treehouse", "Finish by June")
    for asked in (
        {"project": "/code/th/src/"},
        {"project": "TREEHOUSE"},
        {"project": "git@example.org:ana/treehouse.git"},
        {"project": "C:\\work\\copy", "remote": f"https://{REMOTE}"},
    ):
        context = family.call("get_context", **asked)
        assert context["project_page"] == {"path": "areas/treehouse", "text": "Finish by June"}
        assert [each["text"] for each in context["project"]] == ["No nails", "We build with larch"]
    assert "larch" in read(family, "areas/treehouse")["generated"]
    assert [each["name"] for each in family.call("projects")["result"]] == ["treehouse"]


def test_repositories_that_share_a_name_or_a_folder_stay_apart(family):
    said_in(family, "Ours", "/code/api", "example.org/ana/api")
    said_in(family, "Theirs", "/office/api", "example.org/firm/api")
    assert [which(family, folder) for folder in ("/code/api", "/office/api")] == [
        "api",
        "api (firm)",
    ]
    assert which(family, "/code/api/vendor/lib", remote="example.org/bo/lib") == "lib"
    assert which(family, "/code/apiary") == "apiary"


def test_two_repositories_become_one_project_by_a_rename(family):
    said_in(family, "Front", "/code/app", "example.org/ana/app")
    said_in(family, "Back", "/code/api", "example.org/ana/api")
    family.call("project_edit", action="rename", name="api", to="app")
    [project] = family.call("projects")["result"]
    assert project["folders"] == ["/code/app", "/code/api"]


def test_registering_renaming_merging_and_removing(family):
    def edit(action, name, **arguments):
        return family.call("project_edit", action=action, name=name, **arguments)

    edit("add", "Shed", folder="/diy/hut", remote="https://ana:qzsecretq@example.org/ana/hut")
    assert "qzsecretq" not in str(family.rows("SELECT payload FROM entries"))
    assert which(family, "/diy/hut/roof") == which(family, "example.org/ana/hut") == "Shed"
    write(family, "areas/Shed", "Felt roof")
    write(family, "areas/Garden", "Beans")
    edit("add", "Garden")
    merged = edit("rename", "shed", to="Garden")["entry"]
    assert which(family, "/diy/hut") == "Garden"
    assert written(family, "areas/Shed") == "Felt roof\n\nBeans"
    family.call("undo", id=merged)
    edit("remove", "Shed")
    assert (which(family, "/diy/hut"), written(family, "areas/Shed")) == ("hut", "Felt roof")
    for bad in ({"folder": "relative"}, {"remote": "nowhere"}):
        with pytest.raises(InvalidError):
            edit("add", "Shed", **bad)


def test_a_project_known_from_private_notes_is_its_members_alone(family):
    said_in(family, "The party is on Friday", "/code/surprise", private=True)
    family.call("project_edit", action="rename", name="surprise", to="party")
    write(family, "areas/party", "Balloons")
    for name in ("projects", "history"):
        assert family.call(name, caller=erik(family))["result"] == []
