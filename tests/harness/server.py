"""A running `serve`, and a client for its routes and events."""

import base64
import contextlib
import http.client
import json
import re
import socket
import threading
import time
from concurrent.futures import Future
from dataclasses import dataclass
from email.message import Message
from functools import partialmethod
from urllib.parse import quote, urlencode

from .agent import TIMEOUT, merged, wait_for

PASSWORD = "test password"
LISTENING = re.compile(r"opencode server listening on (http://\[?(.+?)\]?:(\d+))\n")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def token(password, user="opencode"):
    return base64.b64encode(f"{user}:{password}".encode()).decode()


def in_background(function, *args, **options):
    """Calls `function` on a thread, as for a prompt that blocks. `.result()` gives its value."""
    future = Future()

    def work():
        try:
            future.set_result(function(*args, **options))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future


@dataclass
class Reply:
    status: int
    headers: Message
    raw: bytes

    @property
    def json(self):
        return json.loads(self.raw) if self.raw else None


class Events:
    """An event stream, read in the background into `seen`. `ended` says that it has closed."""

    def __init__(self, connection):
        self._socket, self._response = connection.sock, connection.getresponse()
        assert self._response.status == 200, self._response.read()
        self.seen, self.ended, self._next = [], False, 0
        self._reader = in_background(self._read)
        self.next("server.connected")

    def _read(self):
        with contextlib.suppress(OSError, http.client.HTTPException):
            for line in self._response:
                if line.startswith(b"data: ") and line.endswith(b"\n"):
                    self.seen.append(json.loads(line[6:]))
        self.ended = True

    def of(self, kind):
        """The properties of every event of that type so far."""
        events = (frame.get("payload", frame) for frame in list(self.seen))
        return [event["properties"] for event in events if event["type"] == kind]

    def next(self, kind, where=lambda properties: True):
        """Waits for such an event past the one last returned, and gives its properties."""
        deadline = time.monotonic() + TIMEOUT / 2
        while True:
            wait_for(lambda: self._next < len(self.seen) or self.ended or time.monotonic() > deadline, TIMEOUT)
            assert self._next < len(self.seen), f"no {kind} came"
            frame, self._next = self.seen[self._next], self._next + 1
            event = frame.get("payload", frame)
            if event["type"] == kind and where(event["properties"]):
                return event["properties"]

    def close(self):
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._reader.result(TIMEOUT)
        self._response.close()
        self._socket.close()


class Server:
    """`serve WORDS...` of an Agent. With password=None the server generates one."""

    def __init__(self, agent, *words, password=PASSWORD, env=None):
        self.agent, self.model, self._streams = agent, agent.model, []
        env = {"OPENCODE_SERVER_PASSWORD": password} | (env or {})
        for _ in range(3):  # another test may take the port first
            port = [] if "--port" in words else ["--port", free_port()]
            self.process = agent.start("serve", *words, *port, env=env)
            wait_for(lambda: LISTENING.search(self.process.out) or self.process.poll() is not None, TIMEOUT)
            if found := LISTENING.search(self.process.out):
                break
        assert found, f"the server did not start\n{self.process.err}"
        self.url, self.host, self.port = found[1], found[2], int(found[3])
        self.password = password or (agent.state_dir / "server/password").read_text()

    def send(self, method, path, body=None, /, headers=None, directory=None, **query):
        """Sends a request and returns its connection. A header of None is left out."""
        usual = {"Authorization": f"Basic {token(self.password)}", "Content-Type": "application/json"}
        if directory:
            usual["x-opencode-directory"] = quote(str(directory), safe="")
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        connection = http.client.HTTPConnection(self.host, self.port, timeout=TIMEOUT)
        connection.request(method, f"{path}?{urlencode(query)}" if query else path, body, merged(usual, headers or {}))
        return connection

    def request(self, method, path, body=None, /, **options):
        """The Reply, whatever its status. Keywords but `headers` and `directory` are the query."""
        with contextlib.closing(self.send(method, path, body, **options)) as connection:
            response = connection.getresponse()
            return Reply(response.status, response.headers, response.read())

    def call(self, method, path, body=None, /, status=None, **options):
        """The JSON of a reply, which must have `status`, or else be a success."""
        reply = self.request(method, path, body, **options)
        assert reply.status in ([status] if status else [200, 204]), f"{method} {path}: {reply.status} {reply.raw}"
        return reply.json

    get = partialmethod(call, "GET")
    post = partialmethod(call, "POST")
    put = partialmethod(call, "PUT")
    patch = partialmethod(call, "PATCH")
    delete = partialmethod(call, "DELETE")

    def session(self, directory=None, **fields):
        """Creates a session and gives its id."""
        return self.post("/session", fields, directory=directory)["id"]

    def prompt(self, session, text="Do the task.", wait=True, directory=None, **fields):
        """Sends a prompt. Gives the last {info, parts}, or with wait=False returns at once."""
        body = {"parts": [{"type": "text", "text": text}]} | fields
        return self.post(f"/session/{session}/{'message' if wait else 'prompt_async'}", body, directory=directory)

    def events(self, path="/event", **options):
        """Opens an event stream and waits for its server.connected."""
        self._streams.append(Events(self.send("GET", path, **options)))
        return self._streams[-1]

    def close(self):
        """Stops the server, which must leave cleanly unless the test has ended it."""
        try:
            if self.process.poll() is None:
                self.process.terminate()
                self.process.finish()
        finally:
            while self._streams:
                self._streams.pop().close()
