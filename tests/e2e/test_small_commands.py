"""`agent`, `db`, `debug`, and OpenCode's commands that are not offered."""

import pytest

from harness import NAME


def test_a_created_agent_is_listed_and_works(agent):
    words = ["--description", 'Reviews SQL: "locks" first', "--prompt", "Find locks.", "--permissions", "read, grep"]
    assert agent.command("agent", "create", *words).out == f"{agent.project}/.opencode/agents/reviews-sql-locks.md\n"
    assert 'reviews-sql-locks (all)  Reviews SQL: "locks" first\n' in agent.command("agent", "list").out
    agent.run(["None."], "--agent", "reviews-sql-locks")
    request = agent.model.requests[0]
    assert request.system.startswith("Find locks.")
    assert "read" in request.tools and "bash" not in request.tools


def test_an_agent_without_a_prompt_keeps_the_usual_one(agent):
    agent.command("agent", "create", "mine", "--global", "--description", "Mine")
    agent.run(["One."])
    usual = agent.model.requests[-1].system
    agent.run(["Two."], "--agent", "mine")
    assert agent.model.requests[-1].system == usual


def test_creating_an_agent_overwrites_nothing(agent):
    agent.write(".opencode/agents/mine.md", "Kept.")
    assert "already exists" in agent.command("agent", "create", "mine", "--description", "x", code=1).err
    assert agent.read(".opencode/agents/mine.md") == "Kept."


@pytest.mark.parametrize("words", [["../x"], ["--mode", "boss"], ["--tools", "bsh"], ["-m", "fake"]])
def test_a_bad_agent_is_not_written(agent, words):
    agent.command("agent", "create", "--description", "x", *words, code=1)
    assert not (agent.project / ".opencode").exists()


def test_debug_shows_an_agent_and_the_version(agent):
    assert agent.command("debug", "agent", "plan").json["mode"] == "primary"
    assert "no agent" in agent.command("debug", "agent", "nobody", code=1).err
    assert f"{NAME} version: {agent.command('--version').out}" in agent.command("debug", "info").out


def test_db_reads_and_never_writes(agent):
    session = agent.run_json(["Hello."]).session
    assert agent.command("db", "path").out == f"{agent.data_dir}/sessions.db\n"
    assert "only statements that read" in agent.command("db", "DELETE FROM session", code=1).err
    assert "one SQL statement" in agent.command("db", "SELECT 1; DELETE FROM session", code=1).err
    assert agent.command("db", "SELECT id FROM session", "--format", "json").json == [{"id": session}]
    assert agent.command("db", "SELECT 1 a, NULL b, 'x' || char(9) c").out == "a\tb\tc\n1\t\tx\\t\n"


@pytest.mark.parametrize("words", [["github", "install"], ["pr", "12"], ["plugin", "some-module", "-g"]])
def test_a_command_that_is_not_offered_says_so(agent, words):
    assert f"has no `{words[0]}` command" in agent.command(*words, code=1).err
