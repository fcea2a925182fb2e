"""Runs each NAME.test.js, in which an official client drives the program.

The scripts get the program's environment, and steer the model through the files of support.js.
"""

import itertools
import json
import shutil
import subprocess
from pathlib import Path

from harness import NAME, PROGRAM
from harness.model import as_step

HERE = Path(__file__).parent


def run_script(agent, name, **variables):
    script, latest = agent.root / "script.json", agent.root / "request.json"

    def next_step(request):
        latest.write_bytes(request.raw)
        step, *rest = json.loads(script.read_text()) or ["done"]
        script.write_text(json.dumps(rest))
        return as_step(step, request)

    agent.model.play(itertools.repeat(next_step, 1000))
    env = agent.env | {"PROGRAM": str(PROGRAM), "SCRATCH": str(agent.root)} | variables
    line = [shutil.which("node"), HERE / name]
    run = subprocess.run(line, env=env, cwd=agent.project, capture_output=True, text=True, timeout=240)
    assert run.returncode == 0, run.stdout + run.stderr


def test_opencodes_sdk(agent):
    agent.configure(permission={"bash": {"touch *": "ask"}})
    # The SDK's launcher runs `opencode`.
    (agent.root / "bin").mkdir()
    (agent.root / "bin/opencode").symlink_to(PROGRAM)
    path = f"{agent.root}/bin:{agent.env['PATH']}"
    run_script(agent, "opencode.test.js", PATH=path, OPENCODE_SERVER_PASSWORD="secret")


def test_the_acp_sdk(agent):
    agent.configure(permission={"bash": {"touch *": "ask"}, "edit": {"*guarded*": "ask"}})
    agent.configure(command={"greet": {"template": "Greet $1 warmly.", "description": "Greets"}})
    agent.configure(agent={"brief": {"mode": "primary", "steps": 1}})
    agent.configure_model(modalities={"input": ["text", "image"]}, attachment=True, cost={"input": 1, "output": 2})
    other = {"name": "Other", "variants": {"high": {"reasoningEffort": "high"}}}
    agent.configure(provider={"local": {"models": {"other": other}}})
    run_script(agent, "acp.test.js", HAS_OVERLAY="1" if NAME != "agent" else "")
