"""Killing a server at random moments of a turn, for a test and for the benchmark."""

import contextlib
import itertools
import random
import sqlite3
import time

from .model import call
from .server import Server


def endless_work():
    for number in itertools.count():
        calls = [call("bash", command=f"echo {number} >> log"), call("glob", pattern=f"*{number}")]
        yield {"reasoning": "Thinking it over.", "text": "Working on it.", "calls": calls, "chunk": 6, "pace": 0.0002}


def texts_of(messages):
    return [part["text"] for message in messages for part in message["parts"] if part["type"] == "text"]


def kill_and_resume(agent, rounds, seed=1):
    """Fails unless all that was acknowledged or announced is still there, and the session goes on."""
    rng, session, acknowledged, announced = random.Random(seed), None, [], set()
    for number in range(rounds + 1):
        with contextlib.closing(Server(agent)) as server:
            session = session or server.session()
            agent.model.play([])
            assert server.prompt(session, f"Go on {number}.")["info"]["finish"] == "stop"
            messages = server.get(f"/session/{session}/message")
            assert [text for text in texts_of(messages) if text.startswith("Prompt")] == acknowledged
            assert announced <= {message["info"]["id"] for message in messages}
            states = {part["state"]["status"] for each in messages for part in each["parts"] if part["type"] == "tool"}
            assert states <= {"completed", "error"}
            if number == rounds:
                break
            agent.model.play(endless_work())
            events = server.events()
            for count in range(rng.choice([1, 1, 2])):
                acknowledged.append(f"Prompt {number}.{count}")
                server.prompt(session, acknowledged[-1], wait=False, afterTurn=rng.random() < 0.5)
                time.sleep(rng.random() * 0.06)
            server.process.kill_group()
            announced |= {event["info"]["id"] for event in events.of("message.updated")}
    with contextlib.closing(sqlite3.connect(agent.data_dir / "sessions.db")) as store:
        assert store.execute("PRAGMA integrity_check").fetchall() == [("ok",)]
