"""Copying from an OpenCode install."""

import contextlib
import json
import shutil
import sqlite3
import subprocess

import pytest

SCHEMA = """
PRAGMA journal_mode = WAL;
CREATE TABLE session (id PRIMARY KEY, project_id, parent_id, directory, title, model, tokens_cache_read,
                      time_created, time_updated);
CREATE TABLE message (id PRIMARY KEY, session_id, time_created, data);
CREATE TABLE part (id PRIMARY KEY, message_id, session_id, data);
CREATE TABLE todo (session_id, content, status, priority, position);
"""
KEYS = {
    "anthropic": {"type": "api", "key": "their-anthropic-key"},
    "deepseek": {"type": "api", "key": "their-deepseek-key"},
    "openai": {"type": "oauth", "access": "their-access", "refresh": "their-refresh", "expires": 1},
}


class OpenCode:
    def __init__(self, agent):
        self.agent = agent
        self.config, self.data = agent.config_dir.with_name("opencode"), agent.data_dir.with_name("opencode")
        agent.write(self.config / "opencode.json", '{"agent": {"poet": {"prompt": "{file:./texts/poet.txt}"}}}')
        agent.write(self.config / "texts/poet.txt", "You are a POET.")
        agent.write(self.config / "agents/team/critic.md", "---\ndescription: Critic\n---\nCriticise.")
        agent.write(self.config / "command/ship.md", "Ship $ARGUMENTS")
        agent.write(self.config / "plugin/hook.js", "export {}")
        agent.write(self.config / "node_modules/x/index.js", "")
        agent.write(self.data / "auth.json", KEYS)
        self.connection = sqlite3.connect(self.data / "opencode.db", isolation_level=None)
        self.connection.executescript(SCHEMA)
        self.add_session("ses_1", "The walrus.")

    def add_session(self, name, text, part=None):
        model = {"providerID": "local", "modelID": "fake"}
        rows = [
            ("session", name, "their-id", None, str(self.agent.project), "Old", '{"id": "fake"}', 7, 1, 2),
            ("message", f"msg_a{name}", name, 2, json.dumps({"role": "assistant", "finish": "stop"} | model)),
            ("message", f"msg_b{name}", name, 1, json.dumps({"role": "user", "agent": "build", "model": model})),
            ("part", f"prt_a{name}", f"msg_a{name}", name, part or json.dumps({"type": "text", "text": "Noted."})),
            ("part", f"prt_b{name}", f"msg_b{name}", name, json.dumps({"type": "text", "text": text})),
            ("todo", name, "Feed it", "pending", "high", 0),
        ]
        for table, *values in rows:
            self.connection.execute(f"INSERT INTO {table} VALUES ({','.join('?' * len(values))})", values)

    def crash(self, *lost):
        """Leaves the files as a killed process does."""
        subprocess.run(["cp", "-r", self.data, self.agent.root / "crashed"], check=True)
        self.connection.close()
        shutil.rmtree(self.data)
        (self.agent.root / "crashed").rename(self.data)
        for name in lost:
            (self.data / name).unlink()

    def checksums(self):
        """Taken by another process, as closing a file here would drop this one's locks on it."""
        line = ["find", self.config, self.data, "-type", "f", "-exec", "cksum", "{}", "+"]
        return sorted(subprocess.check_output(line).splitlines())


@pytest.fixture
def opencode(agent):
    install = OpenCode(agent)
    with contextlib.closing(install.connection):
        yield install


@pytest.mark.parametrize("state", ["closed", "running", "crashed", "copied"])
def test_sessions_arrive_whole_and_the_original_is_untouched(agent, opencode, state):
    if state == "closed":
        opencode.connection.close()
    elif state != "running":
        opencode.crash(*(["opencode.db-shm"] if state == "copied" else []))
    before = opencode.checksums()
    assert "sessions: 1 copied" in agent.command("migrate", "--yes").out
    assert opencode.checksums() == before
    assert agent.export()["info"]["tokens"] == {"cache": {"read": 7}}
    assert [part["text"] for part in agent.parts("text")] == ["The walrus.", "Noted."]
    agent.run(["ok"], "-c", "--agent", "poet")
    assert b"The walrus." in agent.model.requests[0].raw and "POET" in agent.model.requests[0].system


def test_it_shows_what_it_would_take_and_copies_only_what_is_confirmed(agent, opencode):
    for shown in (agent.command("migrate", "--dry-run", "--yes"), agent.command("migrate")):
        assert all(name in shown.out for name in ("agents/team/critic.md", "anthropic", "sessions: 1 new", "plugin"))
        assert "their-" not in shown.out + shown.err
        assert list(agent.config_dir.iterdir()) == [agent.config_file]
    agent.command("migrate", input="n\ny\nn\nn\nn\n")
    assert {file.name for file in agent.config_dir.rglob("*.*")} == {"opencode.jsonc", "critic.md"}
    agent.command("migrate", "commands", "-y")
    assert (agent.config_dir / "command/ship.md").read_text() == "Ship $ARGUMENTS"
    assert agent.sessions() == [] and not (agent.data_dir / "auth.json").exists()
    assert "none of config" in agent.command("migrate", "everything", code=1).err


def test_nothing_of_ours_is_overwritten_and_logins_stay_behind(agent, opencode):
    mine = agent.write(agent.config_dir / "command/ship.md", "Mine")
    own_key = {"deepseek": {"type": "api", "key": "my-own-key"}}
    keys = agent.write(agent.data_dir / "auth.json", own_key)
    assert "log in again" in agent.command("migrate", "-y").out
    assert mine.read_text() == "Mine"
    assert json.loads(keys.read_text()) == own_key | {"anthropic": KEYS["anthropic"]}
    assert (agent.config_dir / "opencode.json").stat().st_mode & 0o777 == 0o600
    assert not list(agent.config_dir.rglob("*.js"))
    agent.run(["Newer."], "-c")
    assert "Nothing was copied" in agent.command("migrate", "-y").out
    assert agent.parts("text")[-1]["text"] == "Newer."


def test_a_damaged_session_is_named_and_the_others_arrive(agent, opencode):
    opencode.add_session("ses_2", "Lost", part="{broken")
    opencode.add_session("ses_3", "Fine")
    assert "ses_2" in agent.command("migrate", "sessions", "-y", code=1).out
    assert {row["id"] for row in agent.sessions()} == {"ses_1", "ses_3"}


def test_without_an_install_it_says_so(agent):
    assert "Nothing to copy" in agent.command("migrate").out
