"""A throwaway Postgres cluster on loopback, from the installed server binaries."""

import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

from tests.support.site import until

PASSWORD = "s3cret-pw"


def find_binaries():
    found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb")) or [shutil.which("initdb")]
    return found[-1] and Path(found[-1]).resolve().parent


def find_pgbouncer():
    return shutil.which("pgbouncer") or shutil.which("pgbouncer", path="/usr/sbin")


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Cluster:
    def __init__(self, *, durable=False):
        self.bin, self.port, self.durable = find_binaries(), free_port(), durable
        self.root = Path(tempfile.mkdtemp(prefix="minisched-pg-"))
        self.user = "postgres" if os.geteuid() == 0 else None  # the server refuses to run as root
        (self.root / "password").write_text(PASSWORD)
        if self.user:
            shutil.chown(self.root, self.user)
            shutil.chown(self.root / "password", self.user)
        self._run("initdb", "-U", "tester", "--pwfile", "password", "-A", "password", "-E", "UTF8", "--no-sync")
        self.start()

    def _run(self, program, *args):
        command = [self.bin / program, "-D", self.root / "data", *args]
        done = subprocess.run(command, user=self.user, cwd=self.root, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr

    def start(self):
        options = f"-h 127.0.0.1 -p {self.port} -k {self.root} -N 300 -c fsync={'on' if self.durable else 'off'}"
        self._run("pg_ctl", "-w", "-l", "log", "-o", options, "start")

    def stop(self, mode="immediate"):
        self._run("pg_ctl", "-w", "-m", mode, "stop")

    def url(self):
        return f"postgresql://tester:{PASSWORD}@127.0.0.1:{self.port}/postgres"

    def execute(self, statement):
        import psycopg

        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute(statement)

    def new_database(self, name, options=""):
        self.execute(f"CREATE DATABASE {name} {options}")
        return self.url().removesuffix("postgres") + name

    def empty_database(self):
        """Return the address of a database with nothing in it, and no one connected."""
        others = "pg_stat_activity WHERE pid != pg_backend_pid() AND datname = 'postgres'"
        self.execute(
            f"SELECT pg_terminate_backend(pid) FROM {others}; DROP SCHEMA public CASCADE; CREATE SCHEMA public"
        )
        return self.url()

    def close(self):
        self.stop()
        shutil.rmtree(self.root)


class Pooler:
    """PgBouncer before a cluster. `url` leads to the database that `Cluster.url` does."""

    def __init__(self, cluster, **settings):
        self.port = free_port()
        self.url = cluster.url().replace(f":{cluster.port}/", f":{self.port}/")
        (cluster.root / "users").write_text(f'"tester" "{PASSWORD}"\n')
        settings |= {"listen_addr": "127.0.0.1", "listen_port": self.port, "unix_socket_dir": ""}
        settings |= {"auth_type": "plain", "auth_file": "users", "admin_users": "tester"}
        lines = ["[databases]", f"postgres = host=127.0.0.1 port={cluster.port}", "[pgbouncer]"]
        lines += [f"{name} = {value}" for name, value in settings.items()]
        (cluster.root / "pooler.ini").write_text("\n".join(lines))
        self.process = subprocess.Popen([find_pgbouncer(), "-q", "pooler.ini"], user=cluster.user, cwd=cluster.root)
        until(self._listens)

    def _listens(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def execute(self, command):
        import psycopg

        with psycopg.connect(self.url, dbname="pgbouncer", autocommit=True) as console:
            console.execute(command)

    def close(self):
        self.process.kill()
        self.process.wait()
