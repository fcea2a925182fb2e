"""A store of 10,000 sessions: listing, searching, continuing, totals, export and deleting."""

import json
import random
import time

from harness import Server, call

from ..editor import Editor
from ..figures import prose
from ..screen import Screen

AGENTS = ["opencodez"]
COUNT = 10_000


def fill_store(agent, count):
    """Imports copies of a real turn, each with an answer of its own."""
    session = agent.run_json([call("read", filePath="README.md"), "ANSWER"]).session
    turn, rng, server = agent.export(session), random.Random(7), Server(agent)
    ids = [session, *(item["id"] for message in turn["messages"] for item in (message["info"], *message["parts"]))]
    template = json.dumps(turn | {"info": turn["info"] | {"title": "TITLE"}})
    for number in range(count - 1):
        text = template.replace("TITLE", f"Task {number}")
        text = text.replace('"ANSWER"', json.dumps(f"{prose(rng, 1500)}needle{number}."))
        for place, old in enumerate(ids):
            text = text.replace(old, f"{old[:4]}{number * len(ids) + place:012x}{old[16:]}")
        server.post("/session/import", text.encode())
    server.close()


def command_ms(agent, expected, *words):
    run = agent.timed(*words)
    assert run.code == 0 and expected in run.out + run.err, f"{words}: {run.err[-200:]}"
    return run.wall_ms


def measure(agent, count=COUNT):
    fill_store(agent, count)
    doomed = [session["id"] for session in agent.sessions()[-20:]]
    figures = {
        "list ms": command_ms(agent, "Task 77", "session", "list"),
        "first search ms": command_ms(agent, "needle77.", "session", "search", "needle77."),
        "search ms": command_ms(agent, "needle78.", "session", "search", "needle78."),
        "short search ms": command_ms(agent, "", "session", "search", "zq"),
        "stats ms": command_ms(agent, agent.model_id, "stats"),
        "export ms": command_ms(agent, '"messages"', "export"),
        "continue ms": agent.turn(["Going on."], "--continue").wall_ms,
        "delete one ms": command_ms(agent, "", "session", "delete", doomed.pop()),
        "delete 19 ms": command_ms(agent, "", "session", "delete", *doomed),
    }
    with Screen(agent) as screen:
        screen.ms_until(agent.model_id)
        screen.type("/sessions\r")
        figures["picker ms"] = screen.ms_until("Task")
    with Editor(agent) as editor:
        started = time.monotonic()
        assert editor.ask("session/list")["sessions"]
        figures["editor's list ms"] = 1000 * (time.monotonic() - started)
    return figures
