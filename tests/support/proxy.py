"""A way to Postgres on loopback that a test can cut, as if one host had lost its network."""

import select
import socket
import threading
from contextlib import suppress


class Proxy:
    def __init__(self, cluster):
        self._target = "127.0.0.1", cluster.port
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.url = cluster.url().replace(f":{cluster.port}/", f":{self._listener.getsockname()[1]}/")
        self._is_cut = False
        self._clients = []
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self):
        with suppress(OSError):
            while True:
                self._clients.append(client := self._listener.accept()[0])
                threading.Thread(target=self._relay, args=[client], daemon=True).start()

    def _relay(self, client):
        with suppress(OSError, ValueError), socket.create_connection(self._target) as server:
            while not self._is_cut:
                for source in select.select([client, server], [], [], 0.05)[0]:
                    if not (data := source.recv(65536)):
                        return client.close()
                    (client if source is server else server).sendall(data)

    def cut(self):
        """The server drops its sessions. The clients aren't told, and wait for answers that never come."""
        self._is_cut = True

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        for end in (self._listener, *self._clients):
            end.close()
