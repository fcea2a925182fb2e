"""Each write in turn finds no room: only that one, or it and all that follow.

The long series are sampled here; `./dev bench fulldisk` goes through every write of a turn.
"""

import sys

import pytest

from harness import wait_for
from harness.disk import Disk, contents, each_run, names_the_cause
from harness.server import LISTENING
from harness.sweeps import EDITED, UNEDITED, check_files, editing_turn, work_files
from harness.sweeps import sweep_command, sweep_run, sweep_server

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the disk is simulated through /proc")
both_ways = pytest.mark.parametrize("lasting", [True, False], ids=["full", "once"])


def test_a_run_says_why_it_failed_and_its_session_goes_on(agent):
    sweep_run(agent, lasting=True, stride=61)


@both_ways
def test_a_server_goes_on_once_there_is_room(agent, lasting):
    sweep_server(agent, lasting, stride=37 if lasting else 41)


def test_a_first_start_leaves_nothing_in_the_way_of_the_next(agent):
    for failed, run in each_run(agent, lambda: agent.run(["Hi."], code=None), lasting=True, stride=23):
        assert run.out == "Hi.\n" if run.code == 0 else names_the_cause(run.err), f"{failed}: {run.err}"
        assert "damaged" not in agent.run(["Hi."]).err


@both_ways
def test_an_undo_says_what_it_could_not_do_and_can_be_repeated(agent, serve, lasting):
    agent.write("a.txt", "one\n")
    disk, server = Disk(agent), serve(agent)
    agent.model.play(editing_turn())
    session = server.session(title="Undo")  # naming it would be a write of its own
    path, point = f"/session/{session}", {"messageID": server.prompt(session)["info"]["parentID"]}
    for failed, reply in disk.each_write(lambda: server.request("POST", f"{path}/revert", point), lasting):
        assert names_the_cause(reply.raw.decode()), failed
        assert reply.status == 200 or work_files(agent) == EDITED or b"try again" in reply.raw
        check_files(agent, failed)
        server.post(f"{path}/unrevert")
        server.post(f"{path}/revert", point)
        assert work_files(agent) == UNEDITED
        server.post(f"{path}/unrevert")
        assert work_files(agent) == EDITED


def test_an_edit_without_room_for_a_copy_does_not_write_in_place(agent):
    file = agent.write("a.txt", "one\n")
    Disk(agent, root=agent.project).fill()
    agent.run(editing_turn()[:2])
    assert agent.results()[1] == f"cannot write {file}: No space left on device"
    assert work_files(agent) == UNEDITED


@pytest.mark.parametrize("words", ["auth login local", "mcp add s -- x", "agent create --description Ok"])
def test_a_command_saves_all_or_nothing(agent, words):
    agent.write(agent.data_dir / "auth.json", {"other": {"type": "api", "key": "kept"}})
    sweep_command(agent, *words.split(), lasting=True, input="sk-new\n")


def test_trust_is_given_or_not(agent):
    agent.write("opencode.json", {"permission": {"bash": "allow"}})
    sweep_command(agent, "trust", "--yes", lasting=True, stride=2, state=lambda: agent.command("trust", "--list").out)


def test_an_import_is_whole_or_absent(agent, make_agent):
    source = make_agent()
    source.run([{"shell": "echo hi"}, "Done."])
    file = agent.write("session.json", source.export())

    def texts():
        return [[part.get("text") for part in agent.parts(session=row["id"])] for row in agent.sessions()]

    sweep_command(agent, "import", file, lasting=True, stride=9, state=texts)


@pytest.mark.parametrize(
    "method, route, body",
    [
        ("PATCH", "/config", {"username": "saved"}),
        ("PATCH", "/global/config", {"username": "saved"}),
        ("PUT", "/auth/local", {"type": "api", "key": "saved"}),
        ("POST", "/instructions/note", {"text": "Keep it saved"}),
        ("POST", "/instructions/note", {"text": "Keep it saved", "scope": "global"}),
    ],
)
def test_a_route_saves_all_or_nothing(agent, serve, method, route, body):
    agent.write("opencode.json", {"username": "old"})
    agent.write("AGENTS.md", "- Be brief\n")
    disk, before, server = Disk(agent), contents(agent.home, agent.project), serve(agent)
    for failed, reply in disk.each_write(lambda: server.request(method, route, body), lasting=True):
        assert reply.status == 500 and names_the_cause(reply.raw.decode()), f"{failed}: {reply.raw}"
        assert contents(agent.home, agent.project) == before, failed
    assert any(b"saved" in data for data in contents(agent.home, agent.project).values())


def test_a_generated_password_is_never_cut_short(agent):
    def start():
        process = agent.start("serve", "--port", 0)
        wait_for(lambda: LISTENING.search(process.out) or process.poll() is not None)
        process.kill_group()
        return process

    for failed, process in each_run(agent, start, lasting=True):
        assert LISTENING.search(process.out) or names_the_cause(process.err), f"{failed}: {process.err}"
        start()
        assert len((agent.state_dir / "server/password").read_text()) == 32
