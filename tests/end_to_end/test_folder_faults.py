"""Nothing in the DAG folder stops the scheduler, and `status` says whether runs can be made."""

import os

from tests.support.site import until


def errors(site):
    return "\n".join(sorted(row["error"] for row in site.rows("dags list-import-errors")))


def test_a_running_scheduler_names_each_fault_and_goes_on(site):
    site.bash_dag("true")
    scheduler, folder = site.scheduler(), site.home / "dags"
    (folder / ".airflowignore").write_text("old\\\n[z-a]*.py\n")
    (folder / "wide.py").write_text("from scheduler import DAG", encoding="utf-16")
    (folder / "cut.zip").write_bytes(b"PK\3\4")
    (folder / os.fsdecode(b"caf\xe9.py")).write_text("dag")
    os.mkfifo(folder / "pipe.py")
    named = ".airflowignore:1: `old\\`", ".airflowignore:2: `[z-a]*.py`", "wide.py:1: ", "saved as UTF-16"
    named += "cut.zip: ", "caf\\udce9.py: ", "pipe.py: "
    until(lambda: all(text in errors(site) for text in named))
    site.ok("dags trigger d -l 2026-01-01")
    until(lambda: site.states() == ["success"])
    assert site.rows("status")[0]["import_errors"] == 5
    checked = site.call("dags check")
    assert checked.status == 1 and ".airflowignore:2: error[import-error]" in checked.out

    for path in set(folder.iterdir()) - {folder / "d.py"}:
        path.unlink()
    assert errors(site) == ""
    folder.rename(away := site.home / "away")
    assert "the folder can't be read" in errors(site)
    assert (done := site.call("status")).status == 1 and "can make no run" in done.err
    away.rename(folder)
    assert (errors(site), site.call("status").status, scheduler.events("scheduler_waiting")) == ("", 0, [])


def test_status_fails_at_once_while_no_pass_can_be_made(site):
    scheduler = site.scheduler()
    site.sql("alter table pool rename to hidden")
    site.sql("update control set revision = revision + 1")
    until(lambda: scheduler.events("scheduler_waiting"))
    assert (done := site.call("status")).status == 1 and "makes no pass" in done.err
    site.sql("alter table hidden rename to pool")
    until(lambda: scheduler.events("scheduler_resumed"))
    site.ok("status")
