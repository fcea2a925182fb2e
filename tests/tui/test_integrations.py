"""MCP servers, language servers, terminals and skills, as the terminal interface shows them."""

import json
import sys

import pytest

from harness import call, wait_for
from harness.agent import REPOSITORY
from harness.pane import is_running

SCRIPTS = REPOSITORY / "tests/integrations"


@pytest.fixture
def screen(agent, tui):
    """After a turn that has started one of each."""
    log = {"LOG": str(agent.root / "servers.log"), "OTHERS": "", "STUBBORN": "1"}
    mcp = {"type": "local", "command": [sys.executable, str(SCRIPTS / "mcp/local_server.py")], "environment": log}
    lsp = {"command": [sys.executable, str(SCRIPTS / "servers/scripted_lsp.py"), "push"], "extensions": [".x"]}
    agent.configure(mcp={"s": mcp}, lsp={"fake": lsp | {"env": log}}, experimental={"mcp_wait": 30000})
    start = {"action": "start", "text": "echo $$ | tee pid; exec sleep 99"}
    steps = [call("write", filePath="a.x", content="x\n"), call("more_tools", name="terminal", arguments=start)]
    agent.model.play([*steps, "Finished."])
    screen = tui(columns=100, rows=40)
    screen.turn("Go", "Finished.")
    return screen


def test_each_has_a_panel(screen):
    for command, title, row in [
        ("/mcps", "MCP servers", "8 tools"),
        ("/lsp", "Language servers", "running"),
        ("/terminals", "Stop a terminal", "sleep 99"),
        ("/skills", "│ Skills", "customize"),
    ]:
        screen.send(command, title, row)
        screen.escape(title)


def test_a_hang_up_ends_them_all(agent, screen):
    wait_for(lambda: (agent.project / "pid").exists() and agent.read("pid"))
    entries = map(json.loads, (agent.root / "servers.log").read_text().splitlines())
    pids = [int(agent.read("pid")), *(entry["pid"] for entry in entries if "pid" in entry)]
    assert len(pids) == 3 and all(map(is_running, pids))
    screen.hang_up()
    wait_for(lambda: not any(map(is_running, pids)))
