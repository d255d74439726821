"""What the Dockerfile installs, run as docker-compose.yml says, on loopback and with no Docker."""

import re
import shutil
import subprocess
import sys
import tomllib
from contextlib import closing
from pathlib import Path

import httpx
import yaml

from tests.support import postgres, servers
from tests.support.site import Site, until

ROOT = Path(__file__).parents[2]
SERVICES = yaml.safe_load((ROOT / "docker-compose.yml").read_text())["services"]
DOCKERFILE = (ROOT / "Dockerfile").read_text()
EXTRAS = re.search(r"pip install .*'/src\[(.*?)\]'", DOCKERFILE)[1]
DOT_ENV = {
    "POSTGRES_PASSWORD": postgres.PASSWORD,
    "WEB_TOKEN": "t0ken" * 6,
    "FERNET_KEY": "k" * 43 + "=",
    "EXECUTOR": "celery",
}
MORE_DAGS = """
with DAG("more", schedule="@daily", start_date=START, holidays="US", is_paused_upon_creation=True):
    waits = PythonSensor(task_id="waits", poke_interval=0, python_callable=lambda seen=[]: seen.append(1) or len(seen) > 1)
    waits >> task(task_id="writes")(lambda: Variable.set("rows", "3"))() >> BashOperator(task_id="fails", bash_command="false")
"""


def install(folder):
    """Do what the Dockerfile does, and return the command that it installs."""
    (source := folder / "src").mkdir()
    for names in re.findall(r"^COPY (.*) /src/", DOCKERFILE, re.MULTILINE):
        for name in names.split():
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    uv = [sys.executable, "-m", "uv", "--quiet"]
    subprocess.run([*uv, "venv", "--python", sys.executable, folder / "venv"], check=True)
    subprocess.run([*uv, "pip", "install", "--python", folder / "venv", f"{source}[{EXTRAS}]"], check=True)
    shutil.rmtree(source)
    return str(folder / "venv/bin/minisched")


def mount(service, home):
    for volume in SERVICES[service]["volumes"][1:]:
        source, target = volume.split(":")[:2] if isinstance(volume, str) else (volume["source"], volume["target"])
        target = home / Path(target).relative_to("/project")
        if (ROOT / source).is_dir():
            shutil.copytree(ROOT / source, target, dirs_exist_ok=True)
        else:
            shutil.copy(ROOT / source, target)


def test_the_image_has_what_every_extra_brings():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert {need for name in EXTRAS.split(",") for need in extras[name]} == set().union(*extras.values())


def test_compose_mounts_all_that_a_project_is_made_of():
    for name in ("dags", "plugins", "minisched.toml"):
        assert (ROOT / name).exists()
        for service in ("scheduler", "web", "worker"):
            assert f"/project/{name}" in str(SERVICES[service]["volumes"])


def test_the_examples_run_on_a_worker(tmp_path, cluster, broker):
    cluster.execute(
        f"CREATE ROLE {SERVICES['postgres']['environment']['POSTGRES_USER']} LOGIN PASSWORD '{postgres.PASSWORD}'"
    )
    cluster.new_database("minisched", "OWNER minisched")
    port = postgres.free_port()
    on_loopback = {
        "@postgres/": f"@127.0.0.1:{cluster.port}/",
        "redis://redis:6379/0": broker.url,
        "0.0.0.0": "127.0.0.1",
        "8080": str(port),
    }

    def here(text):
        text = re.sub(r"\$\{(\w+).*?\}", lambda found: DOT_ENV[found[1]], text)
        return re.sub("|".join(map(re.escape, on_loopback)), lambda found: on_loopback[found[0]], text)

    with servers.http_api() as hook, closing(Site(tmp_path / "project")) as site:
        site.executable = install(tmp_path)
        mount("scheduler", site.home)
        site.write(MORE_DAGS, "more.py")
        with (site.home / "minisched.toml").open("a") as settings:
            print(
                f'alert_urls = ["json://127.0.0.1:{hook.server_port}/"]\nmetrics_port = {postgres.free_port()}',
                file=settings,
            )
        plain = site.env
        for name in ("web", "worker", "scheduler"):
            site.env = plain | {key: here(value) for key, value in SERVICES[name]["environment"].items()}
            command = SERVICES[name].get("command") or yaml.safe_load(
                re.search("^CMD (.*)", DOCKERFILE, re.MULTILINE)[1]
            )
            site.start(here(" ".join(command[1:])))
        until(lambda: "scheduler_started" in site.processes[-1].text or site.processes[-1].poll())

        examples = {"orders_daily": "2026-01-05T06:00", "weekly_catchup": "2026-01-04", "visits_daily": "2026-01-04"}
        for dag_id, date in examples.items():
            site.ok(f"backfill create --dag-id {dag_id} --from-date {date} --to-date {date} --fill-upstream")
        site.ok("backfill create --dag-id more --from-date 2026-01-05 --to-date 2026-01-05")
        until(lambda: sorted(row["state"] for row in site.rows("backfill list")) == ["failed", *["success"] * 3], 90)
        until(lambda: "success" in site.states("print_window"))
        assert site.task_states("2026-01-05", "more") == {"waits": "success", "writes": "success", "fails": "failed"}
        until(lambda: "more" in str(hook.posted))

        token = {"Authorization": f"Bearer {DOT_ENV['WEB_TOKEN']}"}
        assert httpx.get(f"http://127.0.0.1:{port}/api/v2/dags", headers=token, trust_env=False).status_code == 200
        for name in ("scheduler", "worker"):
            assert site.run(" ".join(SERVICES[name]["healthcheck"]["test"][2:])).status == 0
