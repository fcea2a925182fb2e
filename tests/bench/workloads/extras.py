"""What five MCP servers with 150 tools, and 200 skills, add to the first frame and the first request."""

import sys
from statistics import median

from harness.agent import REPOSITORY

from ..contender import OURS, Contender
from ..figures import rendered
from .tui import open_ms

AGENTS = [OURS]
CEILINGS = {"first frame later ms": 2, "bare request kB": 8, "150 tools request kB": 12}
SERVER = [sys.executable, "-S", str(REPOSITORY / "tests/integrations/mcp/local_server.py")]


def add_servers(agent):
    """The script has eight tools of its own."""
    server = {"type": "local", "command": SERVER, "environment": {"LOG": "/dev/null", "TOOLS": "22"}}
    agent.configure(mcp={f"server{number}": server for number in range(5)}, experimental={"mcp_wait": 30000})


def add_skills(agent):
    for number in range(200):
        text = f"---\nname: skill{number}\ndescription: {'Does one job well. ' * 8}\n---\n{'A step to take. ' * 200}"
        agent.write(agent.home / f".agents/skills/skill{number}/SKILL.md", text)


def request_kb(agent):
    agent.turn(["Hello."])
    return sum(map(len, rendered(agent.model.requests[0]))) / 1000


def measure(agent):
    with Contender(OURS) as laden:
        add_servers(laden)
        sizes = {"bare request kB": request_kb(agent), "150 tools request kB": request_kb(laden)}
        add_skills(laden)
        sizes["and skills request kB"] = request_kb(laden)
        later = [open_ms(laden) - open_ms(agent) for _ in range(21)]
    return sizes | {"first frame later ms": median(later)}
