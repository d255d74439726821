import os

import pytest

from scheduler.common.errors import UserError
from scheduler.common.project import Project, Settings, find_project, read_settings


@pytest.fixture(autouse=True)
def no_settings_in_the_environment(monkeypatch):
    for name in [name for name in os.environ if name.startswith("MINISCHED_")]:
        monkeypatch.delenv(name)


@pytest.mark.parametrize("marker", ["dags/x", ".minisched/x", "minisched.toml"])
def test_the_nearest_folder_upward_is_the_project(tmp_path, monkeypatch, marker):
    (tmp_path / "dags").mkdir()
    (tmp_path / "inner/deep/er").mkdir(parents=True)
    (tmp_path / "inner" / marker).parent.mkdir(exist_ok=True)
    (tmp_path / "inner" / marker).touch()
    monkeypatch.chdir(tmp_path / "inner/deep/er")
    assert find_project().home == tmp_path / "inner"
    monkeypatch.setenv("MINISCHED_HOME", str(tmp_path))
    assert find_project().home == tmp_path


def test_the_environment_wins_over_a_file_saved_on_windows(tmp_path, monkeypatch):
    (tmp_path / "minisched.toml").write_bytes(b'\xef\xbb\xbfparallelism = "4"\r\nparse_timeout = 9\r\n')
    monkeypatch.setenv("MINISCHED_PARSE_TIMEOUT", " 2.5 ")
    monkeypatch.setenv("MINISCHED_DAGS_ARE_PAUSED_AT_CREATION", "False")
    expected = Settings(parallelism=4, reserved_live_slots=1, parse_timeout=2.5, dags_are_paused_at_creation=False)
    assert read_settings(tmp_path) == expected


@pytest.mark.parametrize(("parallelism", "reserved"), [(1, 0), (2, 1), (7, 1), (10, 2), (32, 8)])
def test_a_quarter_of_the_slots_is_reserved(tmp_path, monkeypatch, parallelism, reserved):
    monkeypatch.setenv("MINISCHED_PARALLELISM", str(parallelism))
    assert read_settings(tmp_path).reserved_live_slots == reserved


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("paralelism = 4", "paralelism in .* is not a setting. Did you mean 'parallelism'"),
        ("[core]\nparallelism = 4", "core in .* is not a setting"),
        ("parallelism = 0", "parallelism in .* is 0. It must be a whole number, from 1"),
        ("parallelism = 2.5", "must be a whole number"),
        ("parallelism = true", "must be a whole number"),
        ("shutdown_grace = nan", "must be a number of seconds"),
        ("dags_are_paused_at_creation = 'maybe'", "must be true or false"),
        ("dags_folder = 3", "must be one line of text"),
        ("parallelism = 4\nreserved_live_slots = 4", "leaves backfills no slot"),
        ("parallelism: 4", "not valid TOML.*line 1"),
    ],
)
def test_a_bad_setting_is_named(tmp_path, text, message):
    (tmp_path / "minisched.toml").write_text(text)
    with pytest.raises(UserError, match=message):
        read_settings(tmp_path)


def test_no_id_reaches_outside_the_log_folder_or_shares_a_log(tmp_path):
    project = Project(tmp_path, Settings())
    ids = ["..", ".", "../../etc/x", "/abs", "a/b", "a%2Fb", "é" * 250, "é" * 249, "t", "t@1"]
    paths = [project.log_file(name, name, name, -1, 1) for name in ids] + [project.log_file("t", "t", "t", 1, 1)]
    for path in paths:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(exist_ok=False)
        assert path.resolve().parents[2] == project.logs


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("SERVICE_HOST", "10.0.0.1"),
        ("SERVICE_PORT_HTTP", "80"),
        ("PORT", "tcp://10.0.0.1:80"),
        ("PORT_80_TCP_ADDR", "10.0.0.1"),
        ("WEB_PORT", "tcp://10.0.0.1:80"),
    ],
)
def test_what_kubernetes_sets_for_a_service_is_no_setting(tmp_path, monkeypatch, name, value):
    monkeypatch.setenv(f"MINISCHED_{name}", value)
    assert read_settings(tmp_path).web_port == 8080


@pytest.mark.parametrize("typed", ['["a", "b.c"]', '"a b.c"', '"a, b.c,"', '["a, b.c"]'])
def test_a_list_is_read_however_it_is_typed(tmp_path, typed):
    (tmp_path / "minisched.toml").write_text(f"preload = {typed}")
    assert read_settings(tmp_path).preload == ("a", "b.c")
