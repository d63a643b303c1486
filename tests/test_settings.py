import pytest

from homelore.errors import UsageError
from homelore.settings import SETTINGS, Settings, load_settings


@pytest.fixture
def config(home):
    path = home / ".config" / "homelore" / "config.toml"
    path.parent.mkdir(parents=True)
    return path


def test_a_flag_beats_the_environment_which_beats_the_file(config, monkeypatch):
    assert load_settings().embedder_model is None
    config.write_text('[embedder]\nmodel = "file"')
    monkeypatch.setenv("HOMELORE_EMBEDDER_MODEL", "")
    assert load_settings().embedder_model == "file"
    monkeypatch.setenv("HOMELORE_EMBEDDER_MODEL", "environment")
    assert load_settings(embedder_model=None).embedder_model == "environment"
    assert load_settings(embedder_model="flag").embedder_model == "flag"


def test_default_paths_follow_absolute_xdg_variables(home, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(home / "data"))
    monkeypatch.setenv("XDG_CACHE_HOME", "relative")
    settings = load_settings()
    assert settings.db_path == home / "data/homelore/homelore.db"
    assert settings.model_dir == home / ".cache/homelore/models"


def test_values_are_typed(config, home, monkeypatch):
    config.write_text(
        'tools = ["core", "pages"]\ndb_path = "family.db"\nmodel_dir = "~/models"\n'
        '[daemon]\nidle_seconds = 5\n[embedder]\nquery_prefix = "query: "'
    )
    monkeypatch.setenv("HOMELORE_READ_ONLY", "Yes")
    settings = load_settings(categories="school, health")
    assert (settings.tools, settings.categories) == (("core", "pages"), ("school", "health"))
    assert (settings.db_path, settings.model_dir) == (config.parent / "family.db", home / "models")
    assert (settings.read_only, settings.daemon_idle_seconds) == (True, 5)
    assert settings.embedder_query_prefix == "query: "


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("[embedder]\npooling = 'max'", "embedder.pooling in .* Set it to one of mean, cls"),
        ("[daemon]\nidle_seconds = nan", "number of seconds"),
        ("[extractor]\nurl = 'localhost:11434'", "starts with http"),
        ("read_only = 'perhaps'", "true or false"),
        ("user = 5", "Set it to text"),
        ("tools = [1]", "names separated by commas"),
        ("db_path = ''", "a path"),
        ("user = ", "not valid TOML"),
    ],
)
def test_a_bad_value_is_named_with_its_cure(config, content, complaint):
    config.write_text(content)
    with pytest.raises(UsageError, match=complaint):
        load_settings()


def test_unknown_keys_are_reported(config, monkeypatch):
    config.write_text("[embeder]\nbackend = 'none'")
    monkeypatch.setenv("HOMELORE_DBPATH", "x")
    named = [warning.split()[0] for warning in load_settings().warnings]
    assert named == ["HOMELORE_DBPATH", "embeder.backend"]


def test_every_setting_is_typed():
    assert {setting.attribute for setting in SETTINGS} == Settings.__annotations__.keys()


def test_an_empty_list_of_categories_in_the_environment_still_confines(monkeypatch):
    assert load_settings().categories is None
    monkeypatch.setenv("HOMELORE_CATEGORIES", "")
    assert load_settings().categories == ()
