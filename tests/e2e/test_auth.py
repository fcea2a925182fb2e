"""Stored credentials."""

import json
import os
import pty

import pytest

from harness import wait_for

KEY = "sk-stored-0123456789"


@pytest.fixture
def file(agent):
    return agent.data_dir / "auth.json"


def test_a_piped_key_is_stored_privately_used_and_removed(agent, file):
    agent.configure_provider(apiKey=None)
    agent.command("auth", "login", "local", input=f"\ufeff{KEY}\r\n")
    assert json.loads(file.read_text()) == {"local": {"type": "api", "key": KEY}}
    assert file.stat().st_mode & 0o777 == 0o600

    run = agent.run(["Hi."], "--print-logs", "--log-level", "DEBUG")
    assert agent.model.requests[0].headers["authorization"] == f"Bearer {KEY}"
    listed = agent.command("providers", "list", env={"OPENAI_API_KEY": KEY}).out
    assert "local" in listed and "OPENAI_API_KEY" in listed
    assert KEY not in listed + run.err + agent.command("models", "--verbose").out + agent.command("doctor").out

    agent.command("auth", "logout", "local")
    assert json.loads(file.read_text()) == {}


def test_a_typed_key_is_not_echoed(agent, file):
    ours, theirs = pty.openpty()
    process = agent.start("auth", "login", stdin=theirs)
    wait_for(lambda: "Provider" in process.err)
    os.write(ours, b"2\n")
    wait_for(lambda: "API key for anthropic" in process.err)
    os.write(ours, KEY.encode() + b"\n")
    process.finish()
    assert KEY.encode() not in os.read(ours, 4096)
    assert json.loads(file.read_text())["anthropic"]["key"] == KEY
    os.close(ours)
    os.close(theirs)


def test_logins_at_once_all_land_and_other_entries_stay(agent, file):
    agent.write(file, {"kept": {"type": "future", "x": 1}})
    source = agent.write("key.txt", KEY)
    processes = []
    for number in range(8):
        with source.open() as key:
            processes.append(agent.start("auth", "login", f"p{number}", stdin=key))
    for process in processes:
        process.finish()
    assert sorted(json.loads(file.read_text())) == ["kept", *(f"p{number}" for number in range(8))]


def test_a_broken_file_is_reported_and_left_alone(agent, file):
    agent.write(file, '{"openai": {"type": "api", "key": "precious"')
    assert "auth.json" in agent.command("auth", "login", "anthropic", input=KEY, code=1).err
    assert "auth.json" in agent.command("run", "-m", "openai/gpt-5.5", "hello", code=1).err
    assert file.read_text() == '{"openai": {"type": "api", "key": "precious"'


@pytest.mark.parametrize("words, key", [(["anthropic"], "\n"), (["anthropic"], "a\u200bb\n"), ([], KEY)])
def test_a_bad_login_stores_nothing(agent, file, words, key):
    assert "error" in agent.command("auth", "login", *words, input=key, code=1).err
    assert not file.exists()


def test_the_config_beats_a_stored_key_which_beats_a_variable(agent):
    agent.configure(provider={"local": {"env": ["LOCAL_KEY"]}})
    agent.env |= {"LOCAL_KEY": "variable", "OPENCODE_AUTH_CONTENT": json.dumps({"local": {"type": "api", "key": KEY}})}

    def key_sent(**env):
        agent.run(["Hi."], env=env)
        return agent.model.requests[0].headers["authorization"].removeprefix("Bearer ")

    assert key_sent() == "test-key"
    agent.configure_provider(apiKey="{env:UNSET}")
    assert key_sent() == KEY
    assert key_sent(OPENCODE_AUTH_CONTENT=None) == "variable"
