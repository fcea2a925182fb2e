"""Fixtures
github      a scripted release service (github.py)
installed   an Agent whose program is a copy in its own ~/.local/bin, updating from `github`
install     install(*options): runs install.sh in that agent's home
"""

import contextlib
import shutil
import subprocess

import pytest

from github import GitHub
from harness.agent import REPOSITORY, Run


@pytest.fixture
def github():
    with contextlib.closing(GitHub()) as service:
        yield service


@pytest.fixture
def user(agent, github):
    """An agent that has nothing installed yet. `program` is where that would be."""
    agent.built, agent.program = agent.program, agent.home / ".local/bin/opencodez"
    agent.env |= github.env | {"NO_PROXY": "127.0.0.1"}
    del agent.env["OPENCODE_DISABLE_AUTOUPDATE"]
    agent.configure(autoupdate=None)
    return agent


@pytest.fixture
def installed(user):
    user.program.parent.mkdir(parents=True)
    shutil.copy(user.built, user.program)
    return user


@pytest.fixture
def install(user):
    def run(*options, code=0, script=None):
        text = script or (REPOSITORY / "install.sh").read_text()
        line = ["sh", "-s", "--", *map(str, options)]
        done = subprocess.run(line, input=text, env=user.env, cwd=user.project, text=True, capture_output=True)
        assert code in (None, done.returncode), done.stderr
        return Run(done.returncode, done.stdout, done.stderr)

    return run
