import pytest

from scheduler.catalog.ignore import Ignore


@pytest.mark.parametrize(
    ("line", "path", "ignored"),
    [
        ("backup.*.py", "backup_daily.py", False),
        ("backup.*.py", "backup.1.py", True),
        ("old (copy).py", "old (copy).py", True),
        ("a+b.py", "aab.py", False),
        (r".*_test\.py", "load_test.py", True),
        ("^tmp", "tmp1.py", True),
        ("scratch/.*", "scratch/a.py", True),
    ],
)
def test_a_line_is_a_glob_unless_it_can_only_be_a_regex(tmp_path, line, path, ignored):
    (tmp_path / ".airflowignore").write_text(line)
    assert Ignore(str(tmp_path / ".airflowignore"), "", regexp=False).matches(path) == ignored
