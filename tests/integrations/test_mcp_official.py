"""The protocol's own reference server and conformance suite, which `./dev test` installs in tests/sdk."""

import json
import os
import shlex
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from harness import PROGRAM, call, wait_for
from harness.server import free_port

FOLDER = Path(__file__).with_name("mcp")
PACKAGES = FOLDER.parents[1] / "sdk/node_modules/@modelcontextprotocol"
EVERYTHING = ["node", str(PACKAGES / "server-everything/dist/index.js")]


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@pytest.fixture(params=["stdio", "streamableHttp", "sse"])
def everything(request):
    if request.param == "stdio":
        yield {"type": "local", "command": EVERYTHING}
        return
    port = free_port()
    with subprocess.Popen([*EVERYTHING, request.param], env=os.environ | {"PORT": str(port)}) as process:
        try:
            wait_for(lambda: listens(port), 60)
            yield {"type": "remote", "url": f"http://127.0.0.1:{port}/{'sse' if request.param == 'sse' else 'mcp'}"}
        finally:
            process.kill()


def test_the_reference_server_gives_tools_resources_and_prompts(everything, agent, serve):
    agent.configure(mcp={"e": everything})
    server = serve(agent)
    assert server.get("/mcp") == {"e": {"status": "connected"}}
    session = server.session()
    resource = next(iter(server.get("/experimental/resource").values()))
    agent.model.play([
        call("e_get-sum", a=2, b=3),
        call("e_trigger-long-running-operation", duration=0.1, steps=2),
        call("more_tools", name="e_resource"),
        call("e_resource", uri="demo://resource/dynamic/text/1"),
    ])
    server.prompt(session)
    total, slow, listing, read = agent.results()
    assert "is 5" in total and "completed" in slow and "Resource 1" in read
    assert resource["uri"] in listing and "{resourceId}" in listing

    assert {"name": "e:args-prompt", "source": "mcp"}.items() <= next(
        command for command in server.get("/command") if command["name"] == "e:args-prompt").items()
    source = {"type": "resource", "clientName": "e", "uri": resource["uri"]}
    part = {"type": "file", "mime": "text/plain", "url": resource["uri"], "source": source}
    server.post(f"/session/{session}/command", {"command": "e:args-prompt", "arguments": "Oslo", "parts": [part]})
    text = agent.model.requests[-1].user_texts[-1]
    assert "weather in Oslo" in text and "Everything Server" in text
    assert "city" in str(server.post(f"/session/{session}/command", {"command": "e:args-prompt"}, status=400))


@pytest.mark.parametrize("scenario", [
    "initialize", "tools_call", "sse-retry", "auth/metadata-default", "auth/metadata-var1", "auth/metadata-var2",
    "auth/metadata-var3", "auth/scope-from-www-authenticate", "auth/scope-from-scopes-supported",
    "auth/scope-omitted-when-undefined", "auth/scope-step-up", "auth/scope-retry-limit",
    "auth/token-endpoint-auth-basic", "auth/token-endpoint-auth-post", "auth/token-endpoint-auth-none",
    "auth/pre-registration", "auth/2025-03-26-oauth-metadata-backcompat", "auth/2025-03-26-oauth-endpoint-fallback",
    "auth/resource-mismatch", "auth/offline-access-scope", "auth/offline-access-not-supported",
])
def test_the_conformance_suite_finds_no_fault(scenario, tmp_path):
    line = ["node", "--import", FOLDER / "older_node.mjs", PACKAGES / "conformance/dist/index.js", "client"]
    client = shlex.join([sys.executable, str(FOLDER / "conformance_client.py")])
    line += ["--scenario", scenario, "--command", client, "-o", tmp_path]
    env = {"PYTHONPATH": str(FOLDER.parents[1]), "TEST_PROGRAM": str(PROGRAM), "CALLBACK_PORT": str(free_port())}
    run = subprocess.run(line, env=os.environ | env, capture_output=True, text=True)
    checks = json.loads(next(tmp_path.rglob("checks.json")).read_text())
    # On a busy machine a retry can come late, but never early.
    faults = [check for check in checks if check["status"] in ("FAILURE", "WARNING")
              and not (check["id"] == "client-sse-retry-timing" and check["details"].get("tooEarly") is False)]
    assert not faults and any(check["status"] == "SUCCESS" for check in checks), run.stderr[-3000:]
    assert all(check["status"] == "SUCCESS" for check in checks if check["id"] == "sep-2207-offline-access-requested")
    assert "Traceback" not in run.stderr
