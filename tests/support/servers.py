"""Servers on loopback for the providers to talk to: an HTTP API, S3, and SSH with SFTP."""

import asyncio
import json
import logging
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

PAGES = 3
SSH_PASSWORD = "s5h-pa55"
# So that boto3 never looks for this machine's credentials.
NO_AWS_CREDENTIALS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_ACCESS_KEY_ID": "test",
    "AWS_SECRET_ACCESS_KEY": "aws-s3cret",
    "AWS_DEFAULT_REGION": "us-east-1",
}


class _Api(BaseHTTPRequestHandler):
    """`/orders?day=&page=` has one order on each of its pages. What is posted is kept, and `/posted` is then found."""

    def do_GET(self):
        if self.path == "/posted":
            self._answer("yes") if self.server.posted else self.send_error(404)
            return
        query = dict(parse_qsl(urlsplit(self.path).query))
        page = int(query.get("page", 1))
        cents = -1 if query["day"] in self.server.bad_days else page * 100
        self._answer(json.dumps({"orders": [{"id": page, "cents": cents}], "next": page + 1 if page < PAGES else None}))

    def do_POST(self):
        self.server.posted.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        self._answer("ok")

    def _answer(self, text):
        self.send_response(200)
        self.send_header("Content-Length", str(len(text)))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


@contextmanager
def http_api():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Api) as server:
        server.posted = []
        server.bad_days = set()
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.shutdown()


@contextmanager
def s3():
    """Yield a client of a server that has the bucket `exports`."""
    import boto3
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    client = boto3.client("s3", "us-east-1", endpoint_url=url, aws_access_key_id="test", aws_secret_access_key="test")
    client.create_bucket(Bucket="exports")
    yield client
    server.stop()


@contextmanager
def ssh(folder):
    """Yield the port of a server that runs commands in a folder, and serves it by SFTP."""
    import asyncssh

    class Login(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, username, password):
            return password == SSH_PASSWORD

    async def run(session):
        shell = await asyncio.create_subprocess_shell(session.command, cwd=folder, stdout=asyncio.subprocess.PIPE)
        session.stdout.write((await shell.communicate())[0].decode())
        session.exit(shell.returncode)

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_factory=Login,
            server_host_keys=[asyncssh.generate_private_key("ssh-ed25519")],
            process_factory=run,
            sftp_factory=lambda channel: asyncssh.SFTPServer(channel, chroot=bytes(folder)),
        )

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(listen())
    thread = threading.Thread(target=loop.run_forever, daemon=True)
    thread.start()
    yield server.get_port()
    loop.call_soon_threadsafe(server.close)
    loop.call_soon_threadsafe(loop.stop)
    thread.join()
