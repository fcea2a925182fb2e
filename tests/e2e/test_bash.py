"""The bash tool: what the model gets back, and what happens to the processes."""

import os
import pty
import re
import signal
import termios
import time
from pathlib import Path

import pytest

from harness import call, wait_for
from harness.pane import is_running


def pids(agent):
    file = agent.project / "pids"
    return [int(word) for word in file.read_text().split()] if file.exists() else []


@pytest.fixture
def spawner(agent):
    """An agent whose commands list their children in the file `pids`, to be ended afterwards."""
    yield agent
    for pid in filter(is_running, pids(agent)):
        os.kill(pid, signal.SIGKILL)


def test_the_model_gets_both_streams_in_order_and_the_exit_status(agent):
    command = "echo a; echo b >&2; echo c; exit 3"
    state = agent.tool("bash", command=command, description="Not a parameter of ours")
    assert (state["status"], state["title"], state["output"]) == ("completed", command, "a\nb\nc\n")
    assert state["metadata"] == {"output": "a\nb\nc\n", "exit": 3, "truncated": False}
    assert re.fullmatch(r"a\nb\nc\n+\[exit status 3\]", agent.results()[0])


def test_silence_and_death_by_signal_are_put_into_words(agent):
    run = agent.run_json([call("bash", command="true"), call("bash", command="kill -KILL $$")])
    assert [state["metadata"]["exit"] for state in run.tools] == [0, None]
    assert "(no output)" in agent.results()[0] and "signal 9" in agent.results()[1]


def test_workdir_is_where_it_runs(agent):
    agent.write("sub dir/a", "")
    assert agent.tool("bash", command="pwd", workdir="sub dir")["output"] == f"{agent.project}/sub dir\n"


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({"command": "pwd", "workdir": "missing"}, "missing: No such file"),
        ({"command": " "}, "empty"),
        ({"command": "pwd", "timeout": -1}, "timeout"),
        ({"command": "echo " + "a" * 200_000}, "128 kB"),
    ],
    ids=["workdir", "empty", "timeout", "huge"],
)
def test_bad_arguments_name_the_cause(agent, arguments, cause):
    assert cause in agent.tool("bash", **arguments)["error"]


def test_the_shell_is_the_configured_one_or_one_that_speaks_posix(agent):
    agent.env |= {"SHELL": "/usr/bin/fish", "BASH_ENV": str(agent.write("rc", "echo from rc\n"))}
    assert agent.tool("bash", command="basename $0")["output"] == "bash\n"
    agent.configure(shell="sh")
    assert agent.tool("bash", command="echo $0")["output"] == "sh\n"
    agent.configure(shell="no-such-shell")
    assert "no-such-shell" in agent.tool("bash", command="true")["error"]


def test_our_credentials_are_not_passed_on(agent):
    agent.env |= {"OPENCODE_SERVER_PASSWORD": "hunter2", "OPENCODE_AUTH_CONTENT": "{}", "MINE": "kept"}
    output = agent.tool("bash", command="env")["output"]
    assert "MINE=kept" in output and "hunter2" not in output and "AUTH_CONTENT" not in output


def test_a_pipeline_ends_quietly_when_its_reader_does(agent):
    assert agent.tool("bash", command="yes | head -n 1")["output"] == "y\n"


def test_a_command_that_wants_a_person_fails_and_leaves_the_terminal_alone(agent):
    ours, theirs = pty.openpty()
    before = termios.tcgetattr(theirs)
    command = (
        "read line || echo no input; test -t 1 || echo no terminal; stty -echo < /dev/tty || echo no tty; "
        "git -c user.name=a -c user.email=a@example.com commit --allow-empty"
    )
    agent.model.play([call("bash", command=command)], ())

    def take_terminal():
        os.close(os.open(os.ttyname(0), os.O_RDWR))

    agent.start("run", "Go.", stdin=theirs, preexec_fn=take_terminal).finish()
    assert all(text in agent.results()[0] for text in ("no input", "no terminal", "no tty", "-m or -F"))
    assert termios.tcgetattr(theirs) == before
    os.close(ours)
    os.close(theirs)


def test_a_background_child_does_not_hold_the_call_and_outlives_us(spawner):
    server = "while echo chatter; do echo >> beats; sleep 0.01; done"
    command = f"sleep 600 & echo $! > pids; ({server}) & echo $! >> pids; echo started"
    state = spawner.tool("bash", command=command)
    assert "started" in state["output"] and state["metadata"]["exit"] == 0
    beats = wait_for(lambda: (spawner.project / "beats").exists() and len(spawner.read("beats")))
    wait_for(lambda: len(spawner.read("beats")) > beats + 3)
    assert all(map(is_running, pids(spawner)))


STUBBORN = "echo before; (trap '' TERM; sleep 600) & echo $! > pids; sleep 600 & echo $! $$ >> pids; wait"


def test_a_timeout_ends_every_process_and_keeps_the_output(spawner):
    state = spawner.tool("bash", command=STUBBORN, timeout=700)
    assert state["output"].startswith("before\n") and state["metadata"]["exit"] is None
    assert "timed out after 700 ms" in spawner.results()[0]
    assert len(pids(spawner)) == 3
    wait_for(lambda: not any(map(is_running, pids(spawner))))


@pytest.mark.skipif(not Path("/proc/self").exists(), reason="needs /proc")
def test_an_interrupt_ends_every_process_even_in_another_group(spawner):
    spawner.model.play([call("bash", command="timeout 600 sleep 600 & echo $! > more; " + STUBBORN)], ())
    process = spawner.start("run", "Go.")
    wait_for(lambda: len(pids(spawner)) == 3)
    spawner.write("pids", spawner.read("pids") + spawner.read("more"))
    process.send_signal(signal.SIGINT)
    assert process.finish(None).code != 0
    wait_for(lambda: not any(map(is_running, pids(spawner))))


def test_binary_output_and_escapes_arrive_as_visible_text(each_agent):
    command = r"printf '\033[31mred\033[0m\033]0;title\007\n1%%\r99%%\rdone\na\000b\377c'"
    run = each_agent.run([call("bash", command=command)])
    assert each_agent.results() == ["red\ndone\na␀b\ufffdc"]
    assert "\033" not in run.out + run.err


def test_long_output_keeps_both_ends_and_is_saved_privately(agent):
    agent.configure(tool_output={"max_lines": 10})
    state = agent.tool("bash", command="seq 5000")
    lines = agent.results()[0].splitlines()
    assert lines[:5] + lines[6:] == [str(n) for n in (*range(1, 6), *range(4996, 5001))]
    saved = Path(state["metadata"]["outputPath"])
    assert state["metadata"]["truncated"] and saved.parents[1] == agent.data_dir / "tool-output"
    assert saved.read_text().split() == [str(n) for n in range(1, 5001)]
    assert saved.stat().st_mode & 0o777 == 0o600
    assert f"{saved.stat().st_size - 10 - 25} bytes left out, from line 6; read_tool_result #" in lines[5]


def test_a_gigabyte_of_output_costs_little_memory_and_disk(agent):
    memory = "ps -o rss= -p $PPID"
    command = f"{memory}; head -c 1000000000 /dev/zero; echo; {memory}"
    state = agent.tool("bash", command=command)
    lines = agent.results()[0].splitlines()
    assert len(agent.results()[0].encode()) < 52_000
    assert int(re.search(r"(\d+) bytes left out", state["output"])[1]) > 999_000_000
    assert Path(state["metadata"]["outputPath"]).stat().st_size < 20 << 20
    assert int(lines[-1]) - int(lines[0]) < (400_000 if b"__asan" in agent.program.read_bytes() else 10_000)


def test_old_saved_output_is_cleared_away(agent):
    old, recent = (agent.write(agent.data_dir / f"tool-output/ses_a/{name}", "a") for name in ("old", "recent"))
    os.utime(old, (0, time.time() - 8 * 86400))
    agent.tool("bash", command="seq 5000")
    assert recent.exists() and not old.exists()


def test_output_that_cannot_be_saved_is_still_cut_and_says_so(agent):
    agent.write(agent.data_dir / "tool-output", "a file in the folder's place")
    state = agent.tool("bash", command="seq 5000")
    assert "not saved" in state["output"] and state["output"].endswith("5000\n")
    assert "outputPath" not in state["metadata"]


def test_a_child_in_a_session_of_its_own_does_not_hold_the_call(spawner):
    state = spawner.tool("bash", command="perl -MPOSIX -e 'setsid; sleep 600' & echo $! > pids; echo started")
    assert state["output"] == "started\n" and all(map(is_running, pids(spawner)))
