"""One server runs 10,000 turns with tools over 500 sessions: what it holds early and late."""

import os
import re
from pathlib import Path

from harness import Server, call, wait_for

from ..contender import OURS
from ..figures import cpu_seconds

AGENTS = [OURS]
CEILINGS = {"MB gained": 2, "descriptors gained": 0, "children late": 0}
SESSIONS, TURNS_EACH, FOLDERS = 500, 20, 5


def script(number):
    """Mostly reads and edits, as in real use; now and then a subagent, a failure or a retry."""
    edit = call("edit", filePath="count.txt", oldString="count", newString=f"count {number}")
    return [
        [{"calls": [call("read", filePath="notes.txt"), call("grep", pattern=f"line {number % 90}")]}],
        [{"shell": "echo count > count.txt"}, call("read", filePath="count.txt"), edit],
        [call("glob", pattern="*.txt")],
        [call("todowrite", todos=[{"content": f"Step {number}", "status": "pending", "priority": "low"}])],
        [call("read", filePath="missing.txt")],
        [call("task", description="Look", prompt="Look.", subagent_type="explore"), call("grep", pattern="7"), "Seen."],
        [{"status": 503, "headers": {"retry-after-ms": 1}}, {"shell": "seq 3000"}],
    ][number % 7] + [{"reasoning": "That will do.", "text": f"Done with {number}."}]


def work(server, folder, first):
    """A session's life, with a listener that comes and goes."""
    session, events = server.session(folder), server.events(directory=folder)
    for number in range(first, first + TURNS_EACH):
        server.model.play(script(number))
        reply = server.prompt(session, f"Task {number}.", directory=folder)
        assert f"Done with {number}." in [part.get("text") for part in reply["parts"]], reply["info"]
    server.post(f"/session/{session}/revert", {"messageID": reply["info"]["parentID"]}, directory=folder)
    server.post(f"/session/{session}/unrevert", directory=folder)
    server.post(f"/session/{session}/summarize", {"providerID": "local", "modelID": "fake"}, directory=folder)
    events.close()
    events.seen.clear()
    if first % 3 == 0:
        server.delete(f"/session/{session}", directory=folder)


def holdings(server):
    process = Path(f"/proc/{server.process.pid}")
    wait_for(lambda: server.get("/session/status") == {})
    return {
        "MB": int(re.search(r"VmRSS:\s*(\d+)", (process / "status").read_text())[1]) / 1024,
        "descriptors": len(os.listdir(process / "fd")),
        "children": sum(len(file.read_text().split()) for file in process.glob("task/*/children")),
    }


def measure(agent):
    agent.model.strict = False
    folders = [agent.project / f"part{number}" for number in range(FOLDERS)]
    for folder in folders:
        agent.write(folder / "notes.txt", "".join(f"line {number} of the notes\n" for number in range(90)))
    agent.commit()
    server, tenths = Server(agent), []
    for number in range(SESSIONS):
        work(server, folders[number % FOLDERS], number * TURNS_EACH)
        if (number + 1) % (SESSIONS // 10) == 0:
            tenths.append(holdings(server) | {"CPU": cpu_seconds(server.process.pid)})
    server.close()
    early, late, figures = tenths[0], tenths[-1], {}
    for what in ("MB", "descriptors", "children"):
        figures |= {f"{what} early": early[what], f"{what} late": late[what]}
    figures |= {f"{what} gained": late[what] - early[what] for what in ("MB", "descriptors")}
    turns = SESSIONS * TURNS_EACH / 10
    figures["CPU ms a turn early"] = 1000 * early["CPU"] / turns
    return figures | {"CPU ms a turn late": 1000 * (late["CPU"] - tenths[-2]["CPU"]) / turns}
