"""A server with 100 sessions that stream 200 deltas each, at once, to 20 listeners."""

import itertools
import json
import random
import threading
import time
from collections import defaultdict

from harness import Server, in_background

from ..figures import cpu_seconds, peak_mb, prose

AGENTS = ["opencode", "opencodez"]
CEILINGS = {"peak MB": 60}
SESSIONS, LISTENERS, PATIENCE = 100, 20, 300
IDLE = b'"session.idle"'


def listen(server):
    connection = server.send("GET", "/event")
    connection.sock.settimeout(PATIENCE)
    response = connection.getresponse()
    assert b"server.connected" in response.readline()
    return in_background(read_until_all_idle, response)


def read_until_all_idle(response):
    """Parsing waits until afterwards, so that this script is not what gets measured."""
    pieces, idle, tail = [], 0, b""
    with response:
        while idle < SESSIONS and (piece := response.read1(1 << 20)):
            pieces.append(piece)
            idle += (tail + piece).count(IDLE)
            tail = (tail + piece)[1 - len(IDLE):]
    return b"".join(pieces)


def streamed_texts(raw):
    texts = defaultdict(str)
    for line in raw.split(b"\n")[:-1]:
        if b'"message.part.delta"' in line:
            delta = json.loads(line.removeprefix(b"data: "))["properties"]
            texts[delta["sessionID"]] += delta["delta"]
    return texts


def measure(agent):
    text = prose(random.Random(2), 4000)[:4000]
    everyone = threading.Barrier(SESSIONS, timeout=PATIENCE)

    def answer(_):
        everyone.wait()
        return {"text": text, "chunk": 20, "pace": 0.01}

    server = Server(agent)
    server.prompt(server.session(title="Warm-up"))
    agent.model.play(itertools.repeat(answer))
    sessions = [server.session(title=f"Session {number}") for number in range(SESSIONS)]
    listeners = [listen(server) for _ in range(LISTENERS)]
    started, cpu_before = time.monotonic(), cpu_seconds(server.process.pid)
    for session in sessions:
        server.prompt(session, wait=False)
    streams = [listener.result() for listener in listeners]
    figures = {"wall s": time.monotonic() - started, "CPU s": cpu_seconds(server.process.pid) - cpu_before}
    for raw in streams:
        assert streamed_texts(raw) == dict.fromkeys(sessions, text), "a listener lost events"
    return figures | {"peak MB": peak_mb(server.process.pid)}
