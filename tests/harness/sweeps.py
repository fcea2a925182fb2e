"""Work whose every write in turn finds no room, and what must hold then: for tests and the benchmark."""

import contextlib
import os
from pathlib import Path

from .disk import Disk, contents, each_run, names_the_cause
from .model import call
from .server import Server


def sweep_command(agent, *words, lasting, stride=1, state=None, **options):
    """Fails each write of a command. It must do all its work, or say why not and change nothing."""
    state = state or (lambda: contents(agent.home, agent.project))
    before, outcomes = state(), []
    for failed, run in each_run(agent, lambda: agent.command(*words, code=None, **options), lasting, stride):
        if run.code != 0:
            assert names_the_cause(run.err), f"{failed}: {run.err}"
            assert state() == before, failed
            agent.command(*words, **options)
        outcomes.append((failed, state()))
    whole = state()
    assert whole != before
    for failed, outcome in outcomes:
        assert outcome == whole, failed


def editing_turn():
    edits = [call("edit", filePath="a.txt", oldString="one", newString="two")]
    edits.append(call("write", filePath="new/b.txt", content="b\n"))
    return [call("read", filePath="a.txt"), {"calls": edits}, {"shell": "echo c > c.txt"}, "Done."]


def work_files(agent):
    return {Path(name).name: data for name, data in contents(agent.project).items() if not name.endswith("README.md")}


UNEDITED, EDITED = {"a.txt": b"one\n"}, {"a.txt": b"two\n", "b.txt": b"b\n", "c.txt": b"c\n"}


def check_files(agent, failed):
    """Each file is whole, as it was before editing_turn() or as that leaves it."""
    files = work_files(agent)
    assert "a.txt" in files and files.items() <= UNEDITED.items() | EDITED.items(), f"{failed}: {files}"


def check_history(messages, failed):
    parts = [part for message in messages for part in message["parts"]]
    assert [part["text"] for part in parts if part["type"] == "text"][:2] == ["First.", "Kept."], failed
    assert {part["state"]["status"] for part in parts if part["type"] == "tool"} <= {"completed", "error"}, failed


def sweep_run(agent, lasting, stride=1):
    """Fails each write of a `run` that edits files. Gives the number of rounds."""
    agent.write("a.txt", "one\n")
    session, rounds = agent.run_json(["Kept."], prompt="First.").session, 0
    for failed, run in each_run(agent, lambda: agent.run(editing_turn(), "-c", code=None), lasting, stride):
        if run.code != 0 or work_files(agent) != EDITED:
            assert names_the_cause(run.err) and "put back" not in run.err, f"{failed}: {run.err}"
        assert run.code != 0 or run.out == "Done.\n", failed
        check_files(agent, failed)
        assert agent.run(["Going on."], "-c").out == "Going on.\n"
        check_history(agent.export(session)["messages"], failed)
        rounds += 1
    return rounds


def sweep_server(agent, lasting, stride=1):
    """The same turn on one server, which must go on after each failure. Gives the number of rounds."""
    disk, rounds = Disk(agent), 0

    def prepare():
        for name in contents(agent.project):
            os.unlink(name)
        agent.write("a.txt", "one\n")
        agent.model.play(["Kept."])
        server.prompt(session := server.session(title="Sweep"), "First.")
        agent.model.play(editing_turn())
        return f"/session/{session}"

    def work():
        return server.request("POST", f"{path}/message", {"parts": [{"type": "text", "text": "Edit."}]})

    def told():
        """All that clients were told since the last look."""
        server.patch(path, {"title": f"Round {rounds}"})
        events.next("session.updated", lambda event: event["info"]["title"] == f"Round {rounds}")
        return str(events.of("session.error")[errors:] + events.of("session.notice")[notices:])

    with contextlib.closing(Server(agent)) as server:
        events, path, errors, notices = server.events(), prepare(), 0, 0
        for failed, reply in disk.each_write(work, lasting, stride):
            news, answered = told(), reply.status == 200 and "error" not in reply.json["info"]
            assert answered or names_the_cause(reply.raw.decode()), f"{failed}: {reply.raw}"
            check_files(agent, failed)
            if work_files(agent) != UNEDITED and not ("cannot be undone" in news and names_the_cause(news)):
                server.post(f"{path}/revert", {"messageID": reply.json["info"]["parentID"]})
                assert work_files(agent) == UNEDITED, f"{failed}: {news}"
                server.post(f"{path}/unrevert")
            agent.model.play(["Going on."])
            assert server.prompt(path.split("/")[-1], "Go on.")["info"]["finish"] == "stop", failed
            check_history(server.get(f"{path}/message"), failed)
            errors, notices = len(events.of("session.error")), len(events.of("session.notice"))
            path, rounds = prepare(), rounds + 1
    return rounds
