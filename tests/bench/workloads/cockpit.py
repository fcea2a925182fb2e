"""A cockpit with 20 issues in flight over 5 projects, from todo to merged."""

import contextlib
import json
import statistics
import threading
import time

from harness import call, in_background
from harness.cockpit import COMMIT, ISSUE, Cockpit
from harness.trackers import GitHub

from ..figures import cpu_seconds, peak_mb

AGENTS = ["opencodez"]
CEILINGS = {"peak MB": 50, "state shows, worst ms": 100}
PROJECTS, EACH, PATIENCE = 5, 4, 300
QUESTION = call("question", questions=[{"question": "May I?", "header": "Leave", "options": []}])


class Coders:
    """All are at work at once. Each then asks a question, one after another, and later commits."""

    def __init__(self):
        self.everyone, self.turn = threading.Barrier(PROJECTS * EACH, timeout=PATIENCE), threading.Semaphore()
        self.asked = None

    def step(self, request):
        if request.results:
            return COMMIT if len(request.results) == 1 else "Added the greeting."
        self.everyone.wait()
        self.turn.acquire()
        self.asked = time.monotonic()
        return QUESTION


def answer_questions(server, response, coders):
    """From the model's reply to the event that shows the agent waiting, as a client reads it."""
    delays, answered = [], set()
    while len(delays) < PROJECTS * EACH:
        line = response.readline()
        arrived = time.monotonic()
        assert line, "the event stream ended"
        agents = json.loads(line[6:])["properties"]["agents"] if b'"cockpit.updated"' in line else []
        for request in {agent["requestID"] for agent in agents if "requestID" in agent} - answered:
            delays.append(1000 * (arrived - coders.asked))
            answered.add(request)
            server.post(f"/question/{request}/reply", {"answers": [["Yes"]]})
            coders.turn.release()
    return delays


def add_project(cockpit, name):
    checkout = cockpit.agent.root / name
    cockpit.agent.git("clone", "-q", str(cockpit.agent.project), str(checkout))
    repository = cockpit.add(name, checkout)
    for number in range(EACH):
        repository.file(f"Greeting {number}", ISSUE)
    return repository


def measure(agent):
    coders, polls = Coders(), {"poll_seconds": 1, "pr_poll_seconds": 1}
    with contextlib.closing(GitHub(agent.root / "hub")) as hub:
        cockpit = Cockpit(agent, hub, worktree=polls)
        cockpit.scripts["coder"] = [coders.step] * (3 * PROJECTS * EACH)
        repositories = {name: add_project(cockpit, name) for name in (f"project{n}" for n in range(PROJECTS))}
        issues = [{"project": name, "issue": number + 1} for name in repositories for number in range(EACH)]
        server = cockpit.start().server
        with server.send("GET", "/event").getresponse() as response:
            delays = in_background(answer_questions, server, response, coders)
            for name in repositories:
                cockpit.loop(name)
            delays = delays.result(PATIENCE)
        for slot in [cockpit.slot("waiting_merge", **issue) for issue in issues]:
            repositories[slot["project"]].merge(slot["pull"]["number"])
        for issue in issues:
            cockpit.slot("done", **issue)
        return {
            "peak MB": peak_mb(server.process.pid),
            "CPU s": cpu_seconds(server.process.pid),
            "state shows, median ms": statistics.median(delays),
            "state shows, worst ms": max(delays),
        }
