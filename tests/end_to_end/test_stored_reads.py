"""How tasks read stored data: through the scheduler or the worker, and by themselves when that is away."""

import signal

import pytest

from tests.support.site import until

HEAD = """
def note(*words):
    with open(os.environ["SITE"] + "/notes", "a") as file:
        print(*words, file=file)
def wait_for(name):
    note("waiting")
    while not os.path.exists(os.environ["SITE"] + "/" + name):
        time.sleep(0.02)
def connected():
    return "sqlalchemy" in sys.modules
"""
READS = (
    HEAD
    + """
@task
def items():
    return ["a", "b"]
@task
def copy(item, prev_start_date_success=None):
    note(item, Variable.get("region"), BaseHook.get_connection("db").host, connected())
    print(BaseHook.get_connection("db").password)
    return item.upper()
@task
def gather(values, ti):
    note(*values, *ti.xcom_pull("items"), connected())
with DAG("d", schedule="@daily", start_date=START, end_date=START, catchup=True):
    gather(copy.expand(item=items()))
"""
)
READ = ["A B a b False", "a north dwh False", "b north dwh False"]
ONE_READ_LATER = (
    HEAD
    + """
@task
def t():
    note(Variable.get("region"))
    wait_for("go")
    note(Variable.get("region"), connected())
with DAG("d", schedule="@once", start_date=START, is_paused_upon_creation=False): t()
"""
)


def store_secrets(site):
    site.set(fernet_key="k" * 43 + "=")  # which workers need too
    site.ok("variables set region north")
    site.ok("connections add db --conn-uri postgres://me:a-password@dwh/sales")


@pytest.mark.parametrize("command", ["scheduler --until-idle", "dags backfill d -s 2026-01-01 -e 2026-01-01"])
def test_a_task_that_reads_makes_no_connection_of_its_own(site, command):
    site.set(dags_are_paused_at_creation=False)
    site.write(READS)
    store_secrets(site)
    site.ok(command)
    assert sorted(site.lines("notes")) == READ
    assert site.log("copy", "2026-01-01", "--map-index", "0") == "***\n"


@pytest.mark.parametrize(
    ("number", "connected"), [(signal.SIGCONT, False), (signal.SIGSTOP, True), (signal.SIGKILL, True)]
)
def test_a_read_sees_the_latest_value_whatever_became_of_the_scheduler(local, number, connected):
    local.write(ONE_READ_LATER)
    local.ok("variables set region north")
    scheduler = local.scheduler()
    until(lambda: "waiting" in local.lines("notes"))
    local.ok("variables set region south")
    scheduler.send_signal(number)
    local.touch("go")
    until(lambda: len(local.lines("notes")) == 3)
    scheduler.send_signal(signal.SIGCONT)
    assert local.lines("notes") == ["north", "waiting", f"south {connected}"]


def test_a_large_read_or_a_task_that_reused_its_descriptors_connects_by_itself(local):
    local.write(
        HEAD
        + """
import socket
@task
def large(n):
    return "x" * 3_000_000
@task
def gather(values):
    note(sum(map(len, values)), connected())
@task
def closer():
    os.closerange(3, 100)
    pairs = [socket.socketpair(type=socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) for _ in range(50)]
    value = Variable.get("region")
    import select
    note(value, select.select([end for pair in pairs for end in pair], [], [], 0)[0])
with DAG("d", schedule="@daily"): gather(large.expand(n=[1, 2])) >> closer()
"""
    )
    local.ok("variables set region north")
    local.ok("dags backfill d -s 2026-01-01 -e 2026-01-01")
    assert local.lines("notes") == ["6000000 True", "north []"]


def test_a_read_waits_out_an_outage(local, postgres_url, cluster):
    local.set(database_url=postgres_url)
    local.write(ONE_READ_LATER)
    local.ok("variables set region north")
    local.scheduler()
    until(lambda: "waiting" in local.lines("notes"))
    (log,) = local.home.glob(".minisched/logs/d/*/t.1.log")
    cluster.stop()
    try:
        local.touch("go")
        until(lambda: "Waiting for it." in log.read_text())
    finally:
        cluster.start()
    until(lambda: local.lines("notes") == ["north", "waiting", "north True"])
