"""The client that the conformance suite starts: the real program, used as a person would."""

import contextlib
import json
import os
import sys
from pathlib import Path

from harness import Agent, call

context = json.loads(os.getenv("MCP_CONFORMANCE_CONTEXT", "{}"))
config = {"type": "remote", "url": sys.argv[1]}
if "client_id" in context:
    config["oauth"] = {"clientId": context["client_id"], "clientSecret": context["client_secret"]}
    config["oauth"]["redirectUri"] = f"http://127.0.0.1:{os.environ['CALLBACK_PORT']}/back"

with contextlib.closing(Agent(config={"mcp": {"s": config}, "snapshot": False}, git=False)) as agent:
    agent.env["BROWSER"] = str(Path(__file__).with_name("browser"))
    for _ in range(2):
        server = agent.command("mcp", "list", "--json").json["s"]
        if server["status"] == "needs_auth":
            if agent.command("mcp", "auth", code=None).code:
                break
            server = agent.command("mcp", "list", "--json").json["s"]
        if not server["tools"]:
            break
        agent.configure(experimental={"mcp_wait": 20000})
        result = agent.run_json([call(server["tools"][0]["name"], a=2, b=3)]).tools[0]
        if "mcp auth" not in result.get("error", ""):
            break
        agent.command("mcp", "auth", code=None)
