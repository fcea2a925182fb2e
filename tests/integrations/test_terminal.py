"""Programs on a pseudo-terminal."""

import sys

import pytest

from harness import call, wait_for
from harness.pane import is_running


def terminal(action, text=None, **more):
    return call("terminal", action=action, id=1, text=text, **more)


def test_a_repl_is_driven_to_its_end(agent):
    steps = [terminal("start", f"{sys.executable} -q"), terminal("write", "print(6 * 7, '\\x1b[31mred')\n")]
    agent.run([*steps, terminal("list"), terminal("write", "exit(3)\n"), terminal("wait"), terminal("list")])
    results = agent.results()
    assert "42 red" in "".join(results[1:4]) and "\x1b" not in "".join(results)
    assert results[2].startswith("1 running") and "exit status 3" in results[3] + results[4]
    assert results[5] == "No terminals."


def test_it_is_a_controlling_terminal_that_can_be_resized(agent):
    script = "stty size < /dev/tty; read line; stty size; echo finished; read line"
    steps = [terminal("start", script, columns=90), terminal("resize", columns=50, rows=10), terminal("write", "\n")]
    agent.run([*steps, terminal("wait", "never", timeout=50), terminal("close")], "--auto")
    text = "".join(agent.results())
    assert "40 90" in text and "10 50" in text and "ended" in agent.results()[-1]


def test_wait_returns_at_the_text_and_a_signal_reaches_the_program(agent):
    server = "trap 'echo stopping; exit 7' INT; while ! test -e go; do sleep 0.01; done; echo ready; sleep 600"
    steps = [terminal("start", f"echo starting; {server}"), {"shell": "touch go"}, terminal("wait", "ready")]
    agent.run([*steps, terminal("signal", "SIGINT"), terminal("signal", "INT")])
    results = agent.results()
    assert "ready" in results[2] and "running" in results[2]
    assert "stopping" in results[3] and "exit status 7" in results[3] and "no terminal" in results[4]


def test_it_ends_with_the_program(agent):
    agent.run([terminal("start", "trap '' HUP TERM; echo $$; exec sleep 600")], "--auto")
    wait_for(lambda: not is_running(int(agent.results()[0].split()[0])))


def test_the_user_lists_and_stops_it(server, agent):
    agent.model.play([terminal("start", "echo $$; exec sleep 600")])
    server.prompt(server.session())
    (item,) = server.post("/ui/command/terminals", {})["picker"]["items"]
    server.post("/ui/command/terminals", {"arguments": item["arguments"]})
    wait_for(lambda: not is_running(int(agent.results()[0].split()[0])))
    wait_for(lambda: "notice" in server.post("/ui/command/terminals", {}))


def test_a_terminal_stopped_through_the_routes_ends_the_wait_for_it(server, agent):
    agent.model.play([terminal("start", "echo $$; exec sleep 600"), terminal("wait", timeout=600_000)])
    events = server.events()
    server.prompt(server.session(), wait=False)
    events.next("message.part.updated", lambda event: "wait echo" in event["part"].get("state", {}).get("title", ""))
    (pty,) = server.get("/pty")
    path = f"/pty/{pty['id']}"
    assert server.get(path) == server.put(path, {"size": {"cols": 80, "rows": 24}}) == pty
    assert server.get("/pty", directory=agent.home) == [] and pty["pid"] == int(agent.results()[0].split()[0])
    server.put(path, {"size": {"cols": 0, "rows": 24}}, status=400)
    server.delete(path)
    events.next("session.idle")
    assert "ended" in agent.results()[1]
    server.get(path, status=404)


@pytest.mark.parametrize("typing", [["touch made\n"], ["tou", "ch made\n"], ["tou\\\n", "ch made\n"]])
def test_the_rules_judge_what_is_typed_at_a_shell(agent, typing):
    agent.configure(permission={"bash": {"*": "allow", "touch *": "deny"}})
    agent.run([terminal("start", "bash --norc -i"), *(terminal("write", text) for text in typing)], "--auto")
    assert "Denied" in agent.results()[-1] and not (agent.project / "made").exists()


def test_a_line_with_editing_keys_asks(agent):
    run = agent.run([terminal("start", "bash --norc -i"), terminal("write", "x\x15touch made\n")], code=1)
    assert "edit the line" in run.err and not (agent.project / "made").exists()


def test_plan_mode_asks_before_input_is_sent(agent):
    run = agent.run([terminal("start", "cat"), terminal("write", "x\n")], "--agent", "plan", code=1)
    assert "refused" in run.err
