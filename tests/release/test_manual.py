"""Completions and the manual page, which come from the command tables."""

import os
import re
import subprocess

import pytest


def shell(agent, *line, input=None):
    env = agent.env | {"PATH": f"{agent.program.parent}:{os.environ['PATH']}"}
    done = subprocess.run(line, input=input, env=env, cwd=agent.project, text=True, capture_output=True)
    assert done.stderr == ""
    return done.stdout


@pytest.mark.parametrize(
    "line, expected",
    [
        ("upd", ["update"]),
        ("prompt ex", ["export"]),
        ("update --c", ["--check", "--current"]),
        ("run hello --ton", ["--tone"]),
        ("prompt import READ", []),
    ],
)
def test_bash_completes_commands_and_flags(agent, line, expected):
    script = f"source <(opencodez completion); COMP_WORDS=(opencodez {line}); COMP_CWORD={len(line.split())}"
    assert shell(agent, "bash", "-c", script + '; _opencodez; echo "${COMPREPLY[@]}"').split() == expected


def test_an_unknown_shell_is_refused(agent):
    assert "bash, zsh and fish" in agent.command("completion", "csh", code=1).err


def test_the_manual_has_every_command_and_renders_cleanly(agent):
    page = shell(agent, "mandoc", "-Tascii", "-Werror", "-Owidth=200", input=agent.command("manual").out)
    page = re.sub(".\b", "", page)
    commands = re.findall(r"^  ([a-z]+)", agent.command("--help").out, re.MULTILINE)
    assert "update" in commands and all(f"opencodez {name}" in page for name in commands)
    assert "opencodez prompt export FILE.zip" in page and "--template NAME" in page
