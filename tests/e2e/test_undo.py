"""Undo and redo through the API. Snapshots themselves have unit tests."""

import os
import shutil
import stat

import pytest

from harness import call, wait_for


@pytest.fixture
def session(server):
    return Session(server)


class Session:
    def __init__(self, server):
        self.server, self.id = server, server.session()
        self.path = f"/session/{self.id}"

    def turn(self, *steps, text="Do the task."):
        """Gives the id of the turn's user message."""
        self.server.model.play([{"shell": step} if isinstance(step, str) else step for step in steps])
        return self.server.prompt(self.id, text)["info"]["parentID"]

    def undo(self, message):
        return self.server.post(f"{self.path}/revert", {"messageID": message})

    def redo(self):
        return self.server.post(f"{self.path}/unrevert")

    def changes(self, **query):
        diffs = self.server.get(f"{self.path}/diff", **query)
        return {diff["file"]: (diff["status"], diff["additions"], diff["deletions"]) for diff in diffs}


def tree(folder):
    """Every file's bytes and mode, or a link's target."""
    files = (path for path in folder.rglob("*") if ".git" not in path.parts and (path.is_symlink() or path.is_file()))
    return {
        str(path.relative_to(folder)): os.readlink(path)
        if path.is_symlink()
        else (path.read_bytes(), stat.S_IMODE(path.stat().st_mode))
        for path in files
    }


def git_files(agent):
    return {path: path.read_bytes() for path in (agent.project / ".git").rglob("*") if path.is_file()}


def test_a_turn_is_undone_and_redone_byte_for_byte(agent, session):
    agent.write("crlf.txt", b"one\r\ntwo\r\n")
    agent.write("tool.sh", "true\n").chmod(0o755)
    (agent.project / "link").symlink_to("crlf.txt")
    agent.commit()
    agent.write("untracked.bin", bytes(range(256)))
    before, repository = tree(agent.project), git_files(agent)
    turn = session.turn("echo x >> crlf.txt; rm tool.sh untracked.bin; ln -sfn gone link; mkdir -p a/b; echo n > a/b/c")
    after = tree(agent.project)
    assert len(session.undo(turn)["restored"]) == 5 and tree(agent.project) == before
    assert "revert" not in session.redo() and tree(agent.project) == after
    assert git_files(agent) == repository


def test_earlier_bytes_survive_conversion_and_garbage_collection(agent, session):
    agent.git("config", "core.autocrlf", "true")
    agent.git("config", "core.safecrlf", "false")
    agent.git("config", "filter.upper.clean", "tr a-z A-Z")
    agent.write(".gitattributes", "*.up filter=upper\n")
    for name, content in (("dos.txt", b"one\r\n"), ("a.up", b"lower\n"), ("plain.bin", b"\0old")):
        agent.write(name, content)
    agent.commit()
    before = tree(agent.project)
    turn = session.turn("echo new | tee dos.txt a.up plain.bin")
    agent.git("commit", "-qa", "--amend", "-m", "Rewritten")
    agent.git("reflog", "expire", "--expire=now", "--all")
    agent.git("gc", "-q", "--prune=now")
    session.undo(turn)
    assert tree(agent.project) == before


def test_what_the_user_changed_is_left_alone(agent, session):
    first = session.turn("echo agent > a; echo agent > b")
    agent.write("between", "user\n")
    session.turn("echo agent > c")
    agent.write("b", "user\n")
    result = session.undo(first)
    assert sorted(tree(agent.project)) == ["README.md", "b", "between"] and agent.read("b") == "user\n"
    assert len(result["left"]) == 1 and result["left"][0].startswith("b ")
    session.redo()
    assert (agent.read("a"), agent.read("b"), agent.read("c")) == ("agent\n", "user\n", "agent\n")


def test_the_point_moves_both_ways_and_a_prompt_makes_it_final(agent, session):
    turns = [session.turn(f"echo {number} > a", text=f"Turn {number}.") for number in range(3)]
    session.undo(turns[0])
    assert not (agent.project / "a").exists() and len(session.server.get(f"{session.path}/message")) == 9
    assert session.undo(turns[2])["revert"]["messageID"] == turns[2] and agent.read("a") == "1\n"
    session.turn(text="Other.")
    assert agent.model.requests[0].user_texts == ["Turn 0.", "Turn 1.", "Other."]
    assert len(session.server.get(f"{session.path}/message")) == 8
    assert "revert" not in session.redo() and agent.read("a") == "1\n"


def test_diffs_cover_a_turn_or_the_session(agent, session):
    first = session.turn("echo more >> README.md; echo one > a")
    agent.write("mine", "user\n")
    second = session.turn("echo two >> a")
    assert session.changes(messageID=first) == {"README.md": ("modified", 1, 0), "a": ("added", 1, 0)}
    assert session.changes(messageID=second) == {"a": ("modified", 1, 0)}
    assert session.changes() == {"README.md": ("modified", 1, 0), "a": ("added", 2, 0)}
    assert agent.parts("patch", session.id)[1]["files"] == [str(agent.project / "a")]


def test_an_edit_to_an_ignored_file_is_undone(agent, session):
    agent.write(".gitignore", "local.cfg\n")
    agent.write("local.cfg", "old\n")
    edit = call("edit", filePath="local.cfg", oldString="old", newString="new")
    session.undo(session.turn("touch first", call("read", filePath="local.cfg"), edit))
    assert agent.read("local.cfg") == "old\n"


def test_a_subagents_changes_belong_to_the_turn(agent, session):
    task = call("task", description="Write", prompt="Write it.", subagent_type="general")
    turn = session.turn(task, "echo sub > a")
    assert session.undo(turn)["restored"] == [str(agent.project / "a")] and not (agent.project / "a").exists()


def test_outside_git_changes_are_undone_too(make_agent, serve):
    agent = make_agent(git=False)
    session = Session(serve(agent))
    session.undo(session.turn(call("write", filePath="new", content="x"), "echo gone > README.md"))
    assert sorted(tree(agent.project)) == ["README.md"] and agent.read("README.md") == "# Scratch project\n"


def test_a_turn_that_only_reads_takes_no_snapshot(agent, session):
    session.turn("cat README.md", call("grep", pattern="x"))
    assert not (agent.data_dir / "snapshot").exists()


def test_a_failed_snapshot_is_told_and_nothing_stands_in_for_it(agent, session):
    agent.write(agent.data_dir / "snapshot", "in the way")
    events = session.server.events()
    turn = session.turn("echo new > README.md")
    assert "cannot be undone" in events.next("session.notice")["message"]
    assert session.undo(turn)["left"] and agent.read("README.md") == "new\n"


def test_a_missing_snapshot_deletes_nothing(agent, session):
    turn = session.turn("echo new > README.md")
    shutil.rmtree(agent.data_dir / "snapshot")
    assert session.undo(turn)["left"] and agent.read("README.md") == "new\n"


def test_a_busy_session_is_not_undone(agent, session):
    turn = session.turn()
    agent.model.play([{"text": "Slow.", "stall": 0}])
    session.server.prompt(session.id, wait=False)
    wait_for(agent.model.stalled.is_set)
    session.server.post(f"{session.path}/revert", {"messageID": turn}, status=409)
    session.server.post(f"{session.path}/abort")
    session.server.post(f"{session.path}/revert", {"messageID": "msg_absent"}, status=404)


def test_a_turn_that_was_compacted_on_its_way_is_undone_whole(session, agent):
    overflow = {"status": 400, "body": {"error": {"message": "prompt is too long"}}}
    first = session.turn("echo 1 > a", overflow, "echo 2 > b")
    assert len(session.changes(messageID=first)) == 2
    infos = [message["info"] for message in session.server.get(f"{session.path}/message")]
    last = [info for info in infos if info["role"] == "user"][-1]
    undone = session.undo(last["id"])
    assert last["id"] != first == undone["revert"]["messageID"]
    assert len(undone["restored"]) == 2 and not undone["left"] and not (agent.project / "a").exists()


@pytest.mark.parametrize("route", ["message", "summarize"])
def test_a_refused_prompt_does_not_make_an_undo_final(session, agent, route):
    parts = [{"type": "file", "mime": "text/plain", "url": "file:///absent"}]
    session.undo(session.turn("echo 1 > a"))
    session.server.post(f"{session.path}/{route}", {"parts": parts}, status=400)
    session.redo()
    assert agent.read("a") == "1\n"


def test_the_to_do_list_goes_back_with_the_conversation(session, server):
    def listed(id):
        return [todo["content"] for todo in server.get(f"/session/{id}/todo")]

    turns = [session.turn(call("todowrite", todos=[{"content": text, "status": "pending"}])) for text in "AB"]
    assert listed(server.post(f"{session.path}/fork", {"messageID": turns[1]})["id"]) == ["A"]
    session.undo(turns[1])
    session.turn()
    assert listed(session.id) == ["A"]


def test_bytes_that_a_filter_no_longer_cleans_come_back(agent, session):
    agent.git("config", "filter.upper.clean", "tr a-z A-Z")
    agent.write(".gitattributes", "*.up filter=upper\n")
    os.utime(agent.write("a.up", "lower\n"), (1e9, 1e9))
    agent.commit()
    agent.git("rm", "-q", ".gitattributes")
    agent.git("commit", "-qm", "No filter")
    session.undo(session.turn("echo other > a.up"))
    assert agent.read("a.up") == "lower\n"


def test_a_repository_with_no_commit_and_one_inside_it_are_undone(make_agent, serve):
    agent = make_agent(git=False)
    agent.git("init", "-q")
    agent.git("add", "README.md")
    agent.git("init", "-q", "inner")
    agent.write("inner/a", "old\n")
    session, before = Session(serve(agent)), tree(agent.project)
    assert not session.undo(session.turn("echo new | tee README.md inner/a inner/b"))["left"]
    assert tree(agent.project) == before


def test_changes_in_a_submodule_are_undone(agent, make_agent, session):
    agent.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", str(make_agent().project), "sub")
    agent.commit()
    before, repository = tree(agent.project), git_files(agent)
    assert not session.undo(session.turn("echo new | tee sub/README.md sub/added"))["left"]
    assert tree(agent.project) == before and git_files(agent) == repository


def calls_of(session):
    messages = session.server.get(f"{session.path}/message")
    parts = [part for message in messages for part in message["parts"] if part["type"] == "tool"]
    return [{"messageID": part["messageID"], "partID": part["id"]} for part in parts]


def test_an_undo_from_a_part_keeps_what_came_before_it_in_the_turn(agent, server, session):
    writes = [call("write", filePath=name, content=f"{name}\n") for name in ("d/a", "d/b", "e/c")]
    first = session.turn({"calls": writes[:2]}, writes[2], {"text": "Wrote three."})
    session.turn("echo later > later")
    whole, point = tree(agent.project), calls_of(session)[1]
    revert = server.post(f"{session.path}/revert", point)["revert"]
    assert point.items() <= revert.items() and "d/b" in revert["diff"] and "d/a" not in revert["diff"]
    assert sorted(tree(agent.project)) == ["README.md", "d/a"] and not (agent.project / "e").exists()
    assert list(session.changes()) == ["d/a"]
    fork = server.post(f"{session.path}/fork")["id"]
    assert len(agent.parts("tool", fork)) == 1
    session.redo()
    assert tree(agent.project) == whole

    server.post(f"{session.path}/revert", point)
    session.turn({"text": "Going on."})
    assert len(agent.results()) == len(calls_of(session)) == 1
    assert "Wrote three." not in str(agent.model.requests[-1].body)
    assert list(session.changes(messageID=first)) == ["d/a"]
    assert session.undo(first)["left"] == [] and list(tree(agent.project)) == ["README.md"]
    session.redo()
    assert sorted(tree(agent.project)) == ["README.md", "d/a"]


def test_an_undo_from_a_part_names_the_files_that_it_cannot_place(agent, server, session):
    first = session.turn({"calls": [call("bash", command=f"echo {n} >> a") for n in "12"]})
    opening, second = calls_of(session)
    reply = server.post(f"{session.path}/revert", second)
    assert reply["left"][0].startswith("a (calls both before and after") and agent.read("a") == "1\n2\n"
    revert = server.post(f"{session.path}/revert", opening)["revert"]
    assert revert["messageID"] == first and "partID" not in revert and list(tree(agent.project)) == ["README.md"]
    server.post(f"{session.path}/revert", second | {"partID": "prt_none"}, status=404)


def test_another_instance_neither_spoils_an_undo_nor_lacks_it(agent, session, serve):
    turn = session.turn("echo first > README.md")
    agent.run([{"shell": "echo second > other.txt"}])
    serve(agent).post(f"{session.path}/revert", {"messageID": turn})
    assert (agent.read("README.md"), agent.read("other.txt")) == ("# Scratch project\n", "second\n")


def test_a_file_that_cannot_be_read_is_named_as_not_covered(agent):
    agent.write("locked.txt", "private\n").chmod(0)
    options = {}
    if os.geteuid() == 0:  # who can read anything
        agent.program, options = shutil.copy(agent.program, agent.root), {"user": 65534}
        for path in [agent.root, *agent.root.rglob("*")]:
            os.chown(path, 65534, -1)
    run = agent.run([{"shell": "echo new > README.md"}], **options)
    assert "Undo does not cover" in run.err and "locked.txt (unreadable)" in run.err


def test_the_message_at_which_an_undo_starts_cannot_be_deleted(agent, server, session):
    first = session.turn("echo 1 > a")
    session.undo(first)
    server.delete(f"{session.path}/message/{first}", status=400)
    session.redo()
    assert agent.read("a") == "1\n"
