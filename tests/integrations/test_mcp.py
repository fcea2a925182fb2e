"""Local MCP servers, and what the model is sent of them."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from harness import call, wait_for
from harness.pane import is_running

SCRIPT = Path(__file__).with_name("mcp") / "local_server.py"


def local(agent, name="s", **variables):
    environment = {"LOG": str(agent.root / f"{name}.log")} | {key: str(value) for key, value in variables.items()}
    return {"type": "local", "command": [sys.executable, "-S", str(SCRIPT)], "environment": environment}


def add(agent, name="s", wait=30000, **variables):
    agent.configure(mcp={name: local(agent, name, **variables)}, experimental={"mcp_wait": wait})


def received(agent, key="method", name="s"):
    log = agent.root / f"{name}.log"
    lines = log.read_text().split("\n")[:-1] if log.exists() else []
    return [entry[key] for entry in map(json.loads, lines) if key in entry]


def test_a_few_tools_are_listed_with_their_instructions(each_agent):
    add(each_agent)
    run = each_agent.run_json([call("s_echo", text="hi", times="2"), call("s_dotted_name"), call("s_fail", text="no")])
    first = each_agent.model.requests[0]
    assert "s_echo" in first.tools and "Mind the gap." in first.system
    assert [tool.get("output") or tool["error"] for tool in run.tools] == ["echo: hihi", "dotted.name: ", "fail: no"]
    assert run.tools[2]["status"] == "error"


def test_many_tools_are_found_and_called_through_one(each_agent):
    add(each_agent, TOOLS=150)
    through = {"name": "s_job149", "arguments": {"text": "x"}}
    each_agent.run([call("more_tools", find="topic149"), call("more_tools", **through), call("s_job7", text="y")])
    first, last = each_agent.model.requests[0], each_agent.model.requests[-1]
    assert len(first.raw) < 12000 and not any(name.startswith("s_") for name in first.tools)
    found, *results = each_agent.results()
    assert '"name":"s_job149"' in found and '"properties"' in found
    assert results == ["job149: x", "job7: y"]
    assert last.calls[1][1:] == ("more_tools", through)
    assert [part["tool"] for part in each_agent.parts("tool")] == ["more_tools", "s_job149", "s_job7"]


def test_a_call_through_the_finder_is_checked_like_any_other(agent):
    add(agent, TOOLS=50)
    agent.configure(permission={"s_job1": "deny", "s_job2": "ask"})
    steps = [call("more_tools", name=f"s_job{n}", arguments={} if n else {"times": "x"}) for n in range(3)]
    errors = [tool["error"] for tool in agent.run_json(steps, code=1).tools]
    assert '"times" must be a number' in errors[0] and '"properties"' in errors[0]
    assert 'no tool "s_job1"' in errors[1] and "refused" in errors[2]
    assert "tools/call" not in received(agent)


def test_denied_and_disabled_tools_cost_nothing(agent):
    agent.run(["ok"])
    bare = agent.model.requests[0]
    assert len(bare.raw) < 8000
    add(agent)
    agent.configure(mcp={"off": local(agent, "off") | {"enabled": False}}, tools={"s_*": False})
    agent.run(["ok"])
    request = agent.model.requests[0]
    assert (request.tools, request.system) == (bare.tools, bare.system)
    assert received(agent, "pid", "off") == []


def test_an_untrusted_project_starts_no_server(agent):
    agent.write("opencode.json", {"mcp": {"s": local(agent)}})
    assert "mcp.s" in agent.run(["ok"]).err and "mcp.s" in agent.command("mcp", "list").err
    assert received(agent, "pid") == []


def test_plan_mode_asks_before_a_tool_that_may_write(agent):
    add(agent)
    run = agent.run_json([call("s_echo", text="a"), call("s_touch", text="new")], "--agent", "plan", code=1)
    assert [tool["status"] for tool in run.tools] == ["completed", "error"]
    assert not (agent.project / "new").exists()


def test_undo_takes_back_what_a_tool_wrote(agent, serve):
    add(agent, TOOLS=50)
    server = serve(agent)
    session = server.session()
    agent.model.play([call("more_tools", name="s_touch", arguments={"text": "new"})])
    asked = server.prompt(session)["info"]["parentID"]
    assert (agent.project / "new").exists()
    server.post(f"/session/{session}/revert", {"messageID": asked})
    assert not (agent.project / "new").exists()


def test_an_image_reaches_the_model_under_its_real_type(agent):
    add(agent)
    agent.configure_model(attachment=True, modalities={"input": ["text", "image"], "output": ["text"]})
    agent.run([call("s_picture")])
    assert b"data:image/png;base64," in agent.model.requests[-1].raw


def test_a_late_server_is_announced_and_the_head_keeps_its_bytes(agent, serve):
    add(agent, wait=0, GATE=agent.root / "gate")
    server = serve(agent)

    def let_it_connect(_):
        (agent.root / "gate").touch()
        assert server.get("/mcp") == {"s": {"status": "connected"}}
        return call("read", filePath="README.md")

    session = server.session()
    agent.model.play([let_it_connect, call("more_tools", name="s_echo", arguments={"text": "late"}), "ok", "ok"])
    server.prompt(session)
    server.prompt(session)
    first, last = agent.model.requests[0], agent.model.requests[-1]
    assert all((first.tools, first.system) == (later.tools, later.system) for later in agent.model.requests)
    assert b"s is now connected" in agent.model.requests[1].raw and last.raw.count(b"is now connected") == 1
    assert agent.results()[1] == "echo: late"


def test_a_changed_list_is_told_and_usable(agent, serve):
    add(agent)
    server = serve(agent)
    session = server.session()
    agent.model.play([call("s_grow"), "ok", call("s_sprout")])
    server.prompt(session)
    wait_for(lambda: "s_sprout" in str(server.get("/mcp", details="true")))
    server.prompt(session)
    first, last = agent.model.requests[0], agent.model.requests[-1]
    assert first.tools == last.tools and last.raw.count(b"s has changed") == 1
    assert agent.results()[1] == "sprout: "


def test_silent_and_missing_servers_hold_nothing_up(agent):
    add(agent, wait=100, GATE=agent.root / "never")
    agent.configure(mcp={"gone": {"type": "local", "command": ["no-such-program"]}})
    run = agent.run(["ok"])
    assert run.out == "ok\n" and "gone is not available: cannot run no-such-program" in run.err


def test_a_crashed_server_fails_one_call_and_is_started_again(agent):
    add(agent)
    crashed, again = agent.run_json([call("s_crash"), call("s_echo", text="back")]).tools
    assert "out of cheese" in crashed["error"] and again["output"] == "echo: back"


def test_a_call_that_times_out_is_cancelled(agent):
    add(agent)
    agent.configure(experimental={"mcp_timeout": 100})
    assert "within 0.1 s" in agent.run_json([call("s_hang"), call("s_echo")]).tools[0]["error"]
    wait_for(lambda: "notifications/cancelled" in received(agent))


def test_stopping_a_turn_cancels_its_call(agent, serve):
    add(agent)
    server = serve(agent)
    session = server.session()
    agent.model.play([call("s_hang")])
    server.prompt(session, wait=False)
    wait_for(lambda: "tools/call" in received(agent))
    server.post(f"/session/{session}/abort")
    wait_for(lambda: "notifications/cancelled" in received(agent))


@pytest.mark.parametrize("how", [signal.SIGHUP, signal.SIGINT])
def test_a_signal_ends_the_wait_and_even_a_stubborn_server(agent, how):
    add(agent, wait=600000, GATE=agent.root / "never", STUBBORN=1)
    process = agent.start("run", "hi")
    pid = wait_for(lambda: received(agent, "pid"))[0]
    process.send_signal(how)
    process.finish(128 + how, timeout=20)
    wait_for(lambda: not is_running(pid))


def test_the_routes_add_and_switch_servers(server):
    config = local(server.agent)
    assert server.post("/mcp", {"name": "s", "config": config}) == {"s": {"status": "connected"}}
    assert server.post("/mcp/s/disconnect") and server.get("/mcp") == {"s": {"status": "disabled"}}
    wait_for(lambda: not is_running(received(server.agent, "pid")[0]))
    assert server.post("/mcp/s/connect") is True
    assert server.post("/mcp/other/connect", status=404)["_tag"] == "McpServerNotFoundError"
    server.post("/mcp", {"name": "bad", "config": config | {"timeout": "soon"}}, status=400)
    server.post("/mcp/s/auth", status=400)


def test_the_panel_shows_the_cost_of_each_server(agent, serve):
    add(agent, TOOLS=150)
    server = serve(agent)
    server.get("/mcp")

    def panel(arguments=""):
        return server.post("/ui/command/mcp", {"arguments": arguments})["panel"]["sections"]

    row = panel()[0]["rows"][0]
    assert (row["label"], row["tone"]) == ("s", "good")
    assert row["detail"].startswith("158 tools, 4 tokens a request, ") and row["detail"].endswith(" on demand")
    assert len(panel("s")[1]["rows"]) == 158
    assert panel("toggle s")[0]["rows"][0]["value"] == "off"
    server.post("/ui/command/mcp", {"arguments": "on nobody"}, status=400)


def test_the_command_line_adds_and_lists_servers(agent):
    agent.command("mcp", "add", "s", "--env", f"LOG={agent.root}/s.log", "--", sys.executable, "-S", SCRIPT)
    assert "connected" in agent.command("mcp", "list").out
    assert "Tool: s_echo" in agent.command("mcp", "debug", "s").out
    assert "already" in agent.command("mcp", "add", "s", "--", "other", code=1).err
    assert "--url" in agent.command("mcp", "add", "t", code=1).err


def test_an_editor_can_pass_a_server(agent):
    agent.configure(experimental={"mcp_wait": 30000})
    editor = agent.start("acp", stdin=subprocess.PIPE)

    def ask(number, method, **params):
        message = {"jsonrpc": "2.0", "id": number, "method": method, "params": params}
        editor.stdin.write(json.dumps(message).encode() + b"\n")
        editor.stdin.flush()
        replies = wait_for(lambda: [line for line in editor.out.split("\n")[:-1] if f'"id":{number},' in line])
        return json.loads(replies[0])["result"]

    assert ask(1, "initialize", protocolVersion=1)["agentCapabilities"]["mcpCapabilities"]["http"]
    variables = [{"name": "LOG", "value": str(agent.root / "s.log")}]
    server = {"name": "s", "command": sys.executable, "args": [str(SCRIPT)], "env": variables}
    session = ask(2, "session/new", cwd=str(agent.project), mcpServers=[server])["sessionId"]
    agent.model.play([call("s_echo", text="hi")])
    ask(3, "session/prompt", sessionId=session, prompt=[{"type": "text", "text": "Go."}])
    assert agent.results() == ["echo: hi"]
    editor.stdin.close()
    editor.finish()


def test_withdrawing_trust_stops_the_projects_servers_and_no_others(agent, serve):
    add(agent, "own")
    agent.write("opencode.json", {"mcp": {"s": local(agent)}})
    server = serve(agent)
    server.post("/trust", {})
    assert server.get("/mcp")["s"]["status"] == "connected"
    server.delete("/trust")
    wait_for(lambda: not is_running(received(agent, "pid")[0]))
    assert list(server.get("/mcp")) == ["own"] and len(received(agent, "pid", "own")) == 1


def test_a_list_that_never_ends_fails_its_server(agent):
    add(agent, ENDLESS=1)
    assert "does not end within 500 pages" in agent.run(["ok"]).err
