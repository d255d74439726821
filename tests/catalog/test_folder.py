"""What a scan of the DAG folder finds, and what it says of the rest."""

import os
import random
import subprocess
import zipfile

import pytest

from scheduler.catalog.folder import Folder
from scheduler.common.project import Project, Settings
from scheduler.process.dag_files import looks_like_dag_file


@pytest.fixture
def root(tmp_path):
    (tmp_path / "dags").mkdir()
    return tmp_path / "dags"


def put(root, *paths, content=b"dag"):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)


def scan(root, **settings):
    folder = Folder(Project(root.parent, Settings(**settings)))
    return folder.scan(()), folder.faults


@pytest.mark.parametrize(
    ("line", "path", "ignored"),
    [
        ("backup.*.py", "backup_daily.py", False),
        ("backup.*.py", "backup.1.py", True),
        ("old (copy).py", "old (copy).py", True),
        ("a+b.py", "aab.py", False),
        (r".*_test\.py", "load_test.py", True),
        (".*test.*", "a_test.py", True),
        ("^tmp", "tmp1.py", True),
        ("^drafts$", "drafts/a.py", True),
        ("^tmp\n!tmp1.py", "tmp1.py", False),
        ("scratch/.*", "scratch/a.py", True),
        (".*", "a.py", False),
        (".*.py", "a.py", False),
        ("old\\ ", "old /a.py", True),
    ],
)
def test_a_line_is_a_glob_unless_it_can_only_be_a_regex(root, line, path, ignored):
    put(root, path)
    put(root, ".airflowignore", content=line.encode())
    assert scan(root) == (set() if ignored else {path}, {})


def test_globs_and_nested_files_leave_out_what_git_does(root):
    folders = "", "sub/", "b/", "sub/b/", "sub/sub/", "sub/b/sub/", "c d/"
    files = [folder + name for folder in folders for name in ("keep.py", "b.py", "1.py", "[a].py", "!a.py")]
    put(root, *files)
    subprocess.run(["git", "init", "-q"], cwd=root, check=True)
    words = r"* * ** sub sub b s* *.py keep.py ? ?.py [bs]* [!k]* [^b].py [a-c]* [[:digit:]].py \[a].py \!a.py []b]*"
    dice = random.Random(1)

    def line():
        glob = "/".join(dice.choices(words.split(), k=dice.choice([1, 1, 2, 3])))
        return dice.choice(["", "!"]) + dice.choice(["", "", "/"]) + glob + dice.choice(["", "", "/", " "])

    cases = [[["*", "!sub/", "!sub/keep.py"], []], [["*.py"], ["!keep.py"]], [["sub/", "!sub/keep.py"], ["!*"]]]
    cases += [[[line() for _ in range(dice.randint(0, 4))] for _ in range(2)] for _ in range(25)]
    for case in cases:
        for folder, lines in zip(folders, case, strict=False):
            put(root, f"{folder}.airflowignore", f"{folder}.gitignore", content="\n".join(lines).encode())
        git = ["git", "-c", "core.excludesFile=", "-c", "core.ignoreCase=false", "check-ignore", "-z", "--stdin"]
        ignored = subprocess.run(git, cwd=root, input="\0".join(files), text=True, capture_output=True).stdout
        assert scan(root) == (set(files) - set(ignored.split("\0")), {}), case


@pytest.mark.parametrize(
    ("line", "syntax", "cause"),
    [
        (b"old\\", "glob", "ends in a backslash"),
        (b"[z-a]*.py", "glob", "bad character range"),
        (b"old[1", "glob", "never closed"),
        (b"caf\xe9.py", "glob", "not in UTF-8"),
        (b"*.py", "regexp", "nothing to repeat"),
        (b"(" * 5000, "regexp", "no valid pattern"),
        (b"^(.|..)*(?<=x)$", "glob", "takes too long"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named_and_the_others_hold(root, line, syntax, cause):
    put(root, kept := f"team/{'a' * 60}.py", "team/skip.py")
    put(root, "team/.airflowignore", content=b"# caf\xe9\r\nskip.py\r\n" + line)
    found, faults = scan(root, dag_ignore_file_syntax=syntax)
    assert found == {kept}
    assert (
        faults["team/.airflowignore"].startswith("team/.airflowignore:3: ") and cause in faults["team/.airflowignore"]
    )


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_a_wide_ignore_file_is_named_and_lets_no_draft_run(root, encoding):
    put(root, "a.py", "draft.py")
    put(root, ".airflowignore", content="draft.py\r\n".encode(encoding))
    message = f".airflowignore:1: the file is saved as {encoding.upper()}. Save it as UTF-8."
    assert scan(root) == ({"a.py"}, {".airflowignore": message})


@pytest.mark.parametrize("name", ["x.py", "x.zip", ".airflowignore"])
@pytest.mark.parametrize(
    ("make", "cause"),
    [
        (os.mkfifo, "not a regular file"),
        (lambda path: path.symlink_to(path.name), "symbolic links"),
        (lambda path: path.symlink_to("absent"), "isn't there"),
    ],
    ids=["pipe", "loop", "dangling"],
)
def test_what_is_no_file_is_named_and_never_opened(root, name, make, cause):
    put(root, "a.py")
    make(root / name)
    found, faults = scan(root)
    assert (found, list(faults), cause in faults[name]) == ({"a.py"}, [name], True)


@pytest.mark.parametrize(
    ("line", "is_read"),
    [("import os, scheduler", True), ("import a as b,airflow.sdk", True), ("import my_airflow", False)],
)
def test_a_file_is_read_wherever_in_a_line_it_imports_the_scheduler(line, is_read):
    assert looks_like_dag_file(line.encode()) == is_read


def test_a_folder_that_cannot_be_listed_is_named(root, monkeypatch):
    def scandir(path, real=os.scandir):
        if "shut" in os.path.relpath(path, root):
            raise PermissionError(13, "Permission denied")
        return real(path)

    put(root, "a.py", "shut/b.py")
    monkeypatch.setattr(os, "scandir", scandir)  # no mode keeps root out
    assert scan(root) == ({"a.py"}, {"shut": "shut: the folder can't be read: Permission denied."})


def test_odd_names_and_long_paths_are_named(root):
    put(root, "a.py", "zürich.py", "new\nline.py", os.fsdecode(b"caf\xe9/b.py"), "/".join(["d" * 200] * 6) + "/c.py")
    put(root, "no\ndeclaration.py", content=b"")
    found, faults = scan(root)
    assert (found, set(faults)) == ({"a.py", "zürich.py"}, {"new\\nline.py", "caf\\udce9/b.py", "d" * 200 + "..."})


def test_links_between_folders_end(root):
    put(root, "a.py", "../beside.py")
    (root / "up").symlink_to("..")
    (root / "loop").symlink_to("loop")
    for depth in range(30):  # 2 ** 30 paths
        (root / str(depth)).mkdir()
        for name in "ab":
            (root / str(depth) / name).symlink_to(f"../{depth + 1}")
    found, faults = scan(root)
    assert found == {"a.py"}
    assert 0 < len(faults) <= 30 and all("links lead to this folder" in error for error in faults.values())


def test_huge_files_and_damaged_archives_are_left_to_a_reader(root):
    put(root, "blank.py", content=b"\n" * 200_000)
    put(root, "huge.py", "cut.zip")
    os.truncate(root / "huge.py", 2**36)
    with zipfile.ZipFile(root / "name.zip", "w") as archive:
        archive.writestr("é.py", "dag")
    put(root, "name.zip", content=(root / "name.zip").read_bytes().replace("é".encode(), b"\xff\xff"))
    assert scan(root) == ({"huge.py", "cut.zip", "name.zip"}, {})
