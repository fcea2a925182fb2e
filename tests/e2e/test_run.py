"""The `run` command: its input, its output and its exit status."""

import contextlib
import http.client
import json
import os
import signal
import subprocess

import pytest

from harness import NAME, call, wait_for
from harness.server import token


def test_the_message_reaches_the_model_as_typed(agent):
    agent.run(["Fine."], "two", "three words here", prompt="one")
    assert agent.model.requests[0].user_texts == ["one two three words here"]


def test_the_answer_is_unchanged_in_a_pipe(agent):
    text = "# Title\r\n\n\x1b[31mred\x1b[0m  *two*\tspaces 世界\n"
    run = agent.run([{"text": text, "chunk": 3}])
    assert run.out == text
    assert "\x1b" not in run.err


def test_text_is_printed_before_the_reply_ends(agent):
    agent.model.play([{"text": "first second", "chunk": 6, "stall": 2}])
    process = agent.start("run", "Go.")
    wait_for(lambda: process.out == "first ")
    agent.model.release()
    assert process.finish().out == "first second\n"


def test_text_that_a_retry_repeats_is_printed_once(agent):
    run = agent.run([{"text": "one two three", "chunk": 4, "cut": 3}, "one two three"])
    assert run.out == "one two three\n"


def test_piped_input_follows_the_words(agent):
    agent.run(["Fine."], prompt="Review this:", input="\ufeffline 1\nline 2\n")
    assert agent.model.requests[0].user_texts == ["Review this:\nline 1\nline 2\n"]


def test_a_slow_pipe_gets_a_notice_and_is_read_to_its_end(agent):
    process = agent.start("run", "Go.", stdin=subprocess.PIPE)
    wait_for(lambda: "--no-stdin" in process.err)
    process.stdin.write(b"late words")
    process.stdin.close()
    process.finish()
    assert agent.model.requests[0].user_texts == ["Go.\nlate words"]


def test_no_stdin_ignores_an_open_pipe(agent):
    process = agent.start("run", "Go.", "--no-stdin", stdin=subprocess.PIPE)
    assert process.finish().out == "done\n"
    process.stdin.close()


@pytest.mark.parametrize(
    "words, complaint",
    [
        ([], "no message"),
        (["Go.", "--modle", "x"], "did you mean --model"),
        (["Go.", "-m", "local/absent/x", "--agent", "nobody"], 'no agent "nobody"'),
        (["Go.", "-m", "nowhere/x"], "nowhere"),
        (["Go.", "-m", "bare"], "provider/model"),
        (["Go.", "--variant", "turbo"], 'no variant "turbo"'),
        (["Go.", "-s", "ses_missing"], "ses_missing"),
        (["Go.", "-c"], "no session"),
        (["Go.", "--fork"], "--fork needs"),
        (["Go.", "-f", "absent.txt"], "absent.txt"),
        (["Go.", "--format", "xml"], "default or json"),
        (["Go.", "--max-cost", "lots"], "--max-cost"),
        (["Go.", "--dir", "absent"], "absent"),
        (["--command", "inti"], "did you mean /init"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_session(agent, words, complaint):
    assert complaint in agent.command("run", *words, code=1).err
    assert not agent.model.requests and not agent.sessions()


def test_an_unknown_command_suggests_the_nearest(agent):
    assert 'did you mean "models"' in agent.command("modles", code=1).err


def test_help_lists_commands_and_flags(agent):
    assert f"Usage: {NAME} run" in agent.command("run", "--help").out
    assert "session" in agent.command("--help").out
    assert agent.command("--version").out.startswith("1.19.5")


def test_a_request_for_permission_is_refused_and_fails_the_run(agent):
    agent.configure(permission={"bash": "ask"})
    run = agent.run([{"shell": "touch made"}], code=1)
    assert "touch made" in run.err and "--auto" in run.err
    assert not (agent.project / "made").exists()


def test_auto_allows_what_would_ask_but_not_what_is_denied(agent):
    agent.configure(permission={"bash": {"*": "ask", "rm *": "deny"}})
    agent.run([{"shell": "touch made"}, {"shell": "rm made"}], "--auto")
    assert (agent.project / "made").exists()
    assert "Denied" in agent.results()[1]


def test_a_provider_error_is_a_json_line_too(agent):
    run = agent.run_json([{"status": 400, "body": {"error": {"message": "No."}}}], code=1)
    assert run.events("error")[0]["error"]["data"]["statusCode"] == 400


def test_reasoning_is_shown_only_on_request(agent):
    step = {"reasoning": "Let me think.", "text": "Yes."}
    assert "Let me think." not in agent.run([step]).err
    run = agent.run([step], "--thinking")
    assert (run.out, "Let me think." in run.err) == ("Yes.\n", True)
    assert agent.run_json([step], "--thinking").events("reasoning")[0]["part"]["text"] == "Let me think."


def test_a_session_is_continued_with_the_same_bytes(each_agent):
    each_agent.run([{"reasoning": "Hm.", "shell": "echo one; exit 3"}, "First."], prompt="Begin.")
    before = each_agent.model.requests[-1]
    each_agent.run(["Second."], "-c", prompt="Go on.")
    after = each_agent.model.requests[0]
    assert (after.system, after.tools, after.results) == (before.system, before.tools, before.results)
    assert after.user_texts == ["Begin.", "Go on."]


def test_a_fork_leaves_the_original_alone(agent):
    original = agent.run_json(["One."], prompt="Begin.").session
    fork = agent.run_json(["Two."], "-s", original, "--fork").session
    assert [len(agent.export(each)["messages"]) for each in (original, fork)] == [2, 4]
    assert agent.export(fork)["info"]["title"].endswith("(fork #1)")


def test_a_session_keeps_its_folder_and_its_agent(agent):
    agent.write("sub/a.txt", "")
    session = agent.run_json(["One."], "--dir", "sub", "--agent", "plan").session
    agent.run([{"shell": "pwd"}], "-s", session)
    assert agent.results()[0].strip() == str(agent.project / "sub")
    assert agent.export(session)["info"]["agent"] == "plan"


def test_an_attached_file_is_read_and_may_be_edited(agent):
    agent.write("a b.txt", "alpha\n")
    agent.run([call("edit", filePath="a b.txt", oldString="alpha", newString="beta")], "-f", "a b.txt")
    assert "1: alpha" in agent.model.requests[0].user_texts[0]
    assert agent.read("a b.txt") == "beta\n"


def test_a_binary_attachment_is_refused(agent):
    agent.write("a.bin", bytes(range(256)))
    assert "cannot attach a.bin" in agent.run([], "-f", "a.bin", code=1).err


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_signal_stops_the_command_and_the_session_goes_on(agent, number):
    agent.model.play([{"shell": "echo $$ > pid.tmp; mv pid.tmp pid; exec sleep 600"}])
    process = agent.start("run", "Go.")
    wait_for((agent.project / "pid").exists)
    process.send_signal(number)
    process.finish(128 + number)
    with pytest.raises(ProcessLookupError):
        os.kill(int(agent.read("pid")), 0)
    assert agent.run(["Back."], "-c").out == "Back.\n"


def test_output_that_cannot_be_written_fails_the_run(agent):
    line = [agent.program, "run", "Go."]
    reader, writer = os.pipe()
    os.close(reader)
    options = {"cwd": agent.project, "env": agent.env, "stdin": subprocess.DEVNULL, "stderr": subprocess.PIPE}
    assert subprocess.run(line, stdout=writer, **options).returncode == 1
    os.close(writer)


def test_attach_runs_the_turn_on_a_server(server, agent):
    words = ["--attach", server.url, "-p", server.password]
    agent.write("note.txt", "a note\n")
    run = agent.run([{"text": "Looking.", "shell": "echo $PPID"}, "Seen."], *words, "-f", "note.txt")
    assert run.out == "Looking.\nSeen.\n"
    assert int(agent.results()[0]) == server.process.pid
    assert "a note" in agent.model.requests[0].user_texts[0]
    assert "No." in agent.run([{"status": 400, "body": {"error": {"message": "No."}}}], *words, "-c", code=1).err


def test_several_files_follow_one_flag_after_the_message(agent):
    agent.write("a", "alpha\n"), agent.write("b", "beta\n")
    agent.run([], "-f", "a", "b")
    assert b"alpha" in agent.model.requests[0].raw and b"beta" in agent.model.requests[0].raw
    agent.run([], "-f", "a", "Read", "b", prompt=None)
    assert b"Read b" in agent.model.requests[0].raw and b"beta" not in agent.model.requests[0].raw


def test_a_fork_takes_the_title_that_is_given(agent):
    agent.run([], "--title", "First")
    agent.run([], "-c", "--fork", "--title", "Second")
    assert [row["title"] for row in agent.sessions()] == ["Second", "First"]


def test_an_empty_session_id_is_named(agent):
    assert "--session needs" in agent.run([], "-s", "", code=1).err


def test_interactive_refuses_what_it_would_ignore(agent):
    assert "--format json" in agent.run([], "-i", "--format", "json", code=1).err


def test_with_a_port_other_clients_can_watch_the_turn(agent):
    agent.model.play([{"shell": "until test -e go; do sleep 0.01; done"}, "Finished."])
    process = agent.start("run", "Wait.", "--port", "0", env={"OPENCODE_SERVER_PASSWORD": "sesame"})
    wait_for(lambda: agent.model.requests and "Listening on" in process.err)
    url = process.err.split("Listening on ")[1].split()[0]
    with contextlib.closing(http.client.HTTPConnection(url.removeprefix("http://"))) as connection:
        connection.request("GET", "/session/status", headers={"Authorization": f"Basic {token('sesame')}"})
        assert list(json.load(connection.getresponse()).values()) == [{"type": "busy"}]
    agent.write("go", "")
    assert process.finish().out == "Finished.\n"


@pytest.mark.parametrize("work, code", [([], 1), ([{"shell": "true"}], 0)])
def test_a_turn_without_an_answer_says_so(agent, work, code):
    assert "without an answer" in agent.run([*work, {"reasoning": "Hm."}], code=code).err


def test_a_cap_on_a_model_without_a_price_is_warned_of(agent):
    assert "no price is known for local/fake" in agent.run(["Fine."], "--max-cost", "1").err


def test_an_output_that_cannot_be_written_is_named(agent):
    with open(os.devnull) as read_only:
        assert "cannot write the output" in agent.run(["Fine."], stdout=read_only, code=1).err


def test_a_policy_can_forbid_a_provider(agent):
    deny = {"action": "provider.use", "resource": "*", "effect": "deny"}
    agent.configure(experimental={"policies": [deny]})
    assert "experimental.policies" in agent.run([], code=1).err
    agent.configure(experimental={"policies": [deny, deny | {"resource": "local", "effect": "allow"}]})
    agent.run(["Fine."])
