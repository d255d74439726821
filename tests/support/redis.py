"""A throwaway Redis on loopback that keeps nothing, so a restart empties it."""

import subprocess
from contextlib import suppress

from redis import Redis, RedisError

from tests.support.postgres import free_port
from tests.support.site import until

PASSWORD = "br0ker-pw"


class Broker:
    def __init__(self, *options):
        self.options = options
        self.port = free_port()
        self.url = f"redis://:{PASSWORD}@127.0.0.1:{self.port}/0"
        self.client = Redis.from_url(self.url)
        self.start()

    def start(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", "", "--requirepass", PASSWORD]
        self.process = subprocess.Popen(["redis-server", *options, *self.options], stdout=subprocess.DEVNULL)
        until(self._answers)

    def _answers(self):
        with suppress(RedisError):
            return self.client.ping()

    def close(self):
        self.process.kill()
        self.process.wait()
