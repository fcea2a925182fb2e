"""A scripted model on loopback that speaks Chat Completions, Messages, Responses and Gemini.

A script is a list of steps, one for each request that offers tools; past the last, the model
answers "done". Requests without tools (titles, summaries) take theirs from the side script, and
past its end get "Scripted session". A step is a dict, a string (its text), a call(), or a function
from the Request to one of those. The keys, which combine:

    "reasoning": "...", "text": "..."
    "calls": [call("read", filePath="a")]   a call may add "id", or "arguments": raw, even broken, text
    "shell": "make test"                    a call to whichever shell tool is offered
    "finish": "length"                      stop, tools, length, filter, or the protocol's own word
    "usage": {"input": 5}                   also output, reasoning, cache_read, cache_write; none overlap
    "events": [{...}, "[DONE]", b": raw"]   the whole stream by hand: JSON, a data line, or bytes
    "chunk": 4, "pace": 0.01                characters a delta; seconds between events
    "cut": 3                                drop the connection after three events
    "stall": "head"                         send nothing, until model.release() or the client leaves
    "stall": 3                              the same after the headers and three events (0: none)
    "comments": 0.05                        during a stall, a comment line every so many seconds
    "status": 429, "headers": {...}, "body": {...}   a plain reply; the body may be text or bytes
"""

import contextlib
import json
import select
import socket
import sys
import threading
import time

from .loopback import BaseHandler, Loopback
from .request import Request, refusal
from .wire import encode

ENDPOINTS = {
    "/chat/completions": "chat",
    "/messages": "anthropic",
    "/responses": "responses",
    ":streamGenerateContent": "gemini",
}
NOT_FOUND = {"status": 404, "body": {"error": {"message": "not found"}}}


def call(tool, /, **arguments):
    """A tool call, for a step's "calls" or as a step of its own."""
    return {"name": tool, "input": arguments}


def as_step(step, request):
    step = step(request) if callable(step) else step
    if isinstance(step, str):
        return {"text": step}
    return {"calls": [step]} if "name" in step else step


def chunk(data):
    return b"%x\r\n%s\r\n" % (len(data), data)


class Handler(BaseHandler):
    protocol_version = "HTTP/1.1"

    def do_CONNECT(self):
        self.server.strays.append(self.path)
        self.close_connection = True
        self.send_plain({"status": 403})

    def do_POST(self):
        if not self.path.startswith("/"):
            return self.do_CONNECT()
        path = self.path.split("?")[0]
        protocol = next((name for end, name in ENDPOINTS.items() if path.endswith(end)), "")
        headers = {name.lower(): value for name, value in self.headers.items()}
        request = Request(protocol, self.path, self.read_body(), headers, time.monotonic())
        if protocol and path not in self.server.pages:
            step = self.server.next_step(request)
        else:
            self.server.page_requests.append(request)
            step = as_step(self.server.pages.get(path, NOT_FOUND), request)
        if step.get("stall") == "head":
            self.stall(None)
        if "status" in step or "body" in step:
            request.answered = time.monotonic()
            self.send_plain(step)
        else:
            self.send_stream(request, step)

    do_GET = do_POST

    def send_plain(self, step):
        body = step.get("body", {})
        if not isinstance(body, bytes):
            body = (body if isinstance(body, str) else json.dumps(body)).encode()
        self.answer(step.get("status", 200), body, {"Content-Type": "application/json"} | step.get("headers", {}))

    def send_stream(self, request, step):
        frames = [chunk(data) for data in encode(step, request) if data] + [chunk(b"")]
        if "cut" in step:
            frames, self.close_connection = frames[: step["cut"]], True
        headers = {"Content-Type": "text/event-stream", "Transfer-Encoding": "chunked"}
        self.send_head(200, headers | step.get("headers", {}))
        request.answered = time.monotonic()
        if isinstance(step.get("stall"), int):
            self.send_frames(frames[: step["stall"]], step.get("pace"))
            self.stall(step.get("comments"))
            frames = frames[step["stall"]:]
        self.send_frames(frames, step.get("pace"))

    def send_frames(self, frames, pace):
        for data in frames if pace else [b"".join(frames)]:
            self.wfile.write(data)
            if pace:
                time.sleep(pace)

    def stall(self, comment_seconds):
        released = self.server.released
        self.server.stalled.set()
        while not released.wait(comment_seconds or 0.01):
            if select.select([self.connection], [], [], 0)[0]:
                raise ConnectionAbortedError
            if comment_seconds:
                self.wfile.write(chunk(b": still here\n\n"))


class FakeModel(Loopback):
    """Serves from background threads until close().

    requests, side_requests   what came since play(), with and without tools
    pages, page_requests      path -> step, for any other GET or POST (a catalog, /v1/models); what came
    stalled                   a threading.Event, set when a step begins to stall
    refusals                  why requests got 400 (request.py); `strict = False` turns the rules off
    strays                    outside addresses that a client tried to reach, taking this for a proxy
    """

    def __init__(self):
        super().__init__(Handler)
        self.url = f"{self.origin}/v1"
        self.strict = True
        self.pages = {"/v1/models": {"body": {"object": "list", "data": [{"id": "fake", "object": "model"}]}}}
        self.page_requests, self.refusals, self.strays, self.faults = [], [], [], []
        self.stalled, self.released = threading.Event(), threading.Event()
        self.play([])
        self._closing = False
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._thread.start()

    def _serve(self):
        while not self._closing:
            self.handle_request()

    def close(self):
        self._closing = True
        with contextlib.suppress(OSError):
            socket.create_connection(self.server_address).close()  # wakes _serve
        self._thread.join()
        self.server_close()

    def play(self, steps, side=()):
        """Replaces the scripts, which may be any iterables, and forgets earlier requests."""
        self.steps, self.side_steps = iter(steps), iter(side)
        self.requests, self.side_requests = [], []

    def release(self):
        """Lets the replies that are stalled now go on."""
        released, self.released = self.released, threading.Event()
        self.stalled.clear()
        released.set()

    def next_step(self, request):
        request.refusal = refusal(request) if self.strict else None
        if request.refusal:
            self.requests.append(request)
            self.refusals.append(request.refusal)
            error = {"type": "invalid_request_error", "message": request.refusal}
            return {"status": 400, "body": {"type": "error", "error": error}}
        if not request.tools:
            self.side_requests.append(request)
            return as_step(next(self.side_steps, "Scripted session"), request)
        self.requests.append(request)
        return as_step(next(self.steps, "done"), request)

    def handle_error(self, request, client_address):
        error = sys.exc_info()[1]
        if not isinstance(error, ConnectionError):
            self.faults.append(error)
            super().handle_error(request, client_address)
