"""A server lists 5,000 sessions, and opens one of 5,000 messages."""

import json
import random
import time
from statistics import median

from harness import Server

from ..figures import peak_mb, prose

AGENTS = ["opencode", "opencodez"]
TARGETS = {"list all ms": 5, "open whole ms": 5}
CEILINGS = {"list all ms": 20, "open whole ms": 20}
COUNT = 5000


def import_long_session(agent):
    """Repeats the two messages of a real turn, under new ids."""
    session = agent.run_json([prose(random.Random(4), 400)], timeout=300).session
    turn = agent.export(session)
    ids = [item["id"] for message in turn["messages"] for item in (message["info"], *message["parts"])]
    template, messages = json.dumps(turn["messages"]), []
    for number in range(1, COUNT // len(turn["messages"])):
        text = template
        for place, old in enumerate(ids):
            text = text.replace(old, f"{old[:4]}{number * len(ids) + place:012x}{old[16:]}")
        messages += json.loads(text)
    agent.command("import", agent.write(agent.root / "long.json", turn | {"messages": messages}), timeout=600)
    return session


def fetch_ms(server, path, expected, **query):
    times = []
    for _ in range(8):
        started = time.monotonic()
        reply = server.request("GET", path, **query)
        times.append(1000 * (time.monotonic() - started))
    assert len(reply.json) == expected, f"{path} gave {len(reply.json)} rows"
    return median(times[1:])


def measure(agent):
    session = import_long_session(agent)
    server = Server(agent)
    for number in range(COUNT - 1):
        server.session(title=f"Session {number}")
    return {
        "list all ms": fetch_ms(server, "/session", COUNT, limit=COUNT),
        "list 100 ms": fetch_ms(server, "/session", 100, limit=100),
        "open whole ms": fetch_ms(server, f"/session/{session}/message", COUNT),
        "open last 100 ms": fetch_ms(server, f"/session/{session}/message", 100, limit=100),
        "peak MB": peak_mb(server.process.pid),
    }
