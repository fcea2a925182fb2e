"""Permission rules on shell commands, through `run`, which refuses whatever asks.

tests/unit/permission/test_verdicts.c has the long tables.
"""

import pytest

from harness import call


def refusal(agent, command, *flags, **arguments):
    """Runs a command that must be refused, and returns all that the model and the user were told."""
    run = agent.run_json([call("bash", command=command, **arguments)], *flags, code=None)
    assert run.tools[0]["status"] == "error"
    return run.tools[0]["error"] + run.err


def output(agent, command, *flags):
    return agent.tool("bash", *flags, command=command)["output"]


@pytest.fixture
def outside(agent):
    folder = agent.write(agent.root / "outside/file", "private\n").parent
    (agent.project / "link").symlink_to(folder)
    return folder


@pytest.mark.parametrize("command", ["git log; touch a", "X=$(touch a) git log", "git diff <(touch a)"])
def test_an_allowed_command_carries_no_other(agent, command):
    agent.configure(permission={"bash": {"*": "ask", "git *": "allow"}})
    assert "touch a" in refusal(agent, command)
    assert not (agent.project / "a").exists()


def test_allowed_commands_run_together(agent):
    agent.configure(permission={"bash": {"*": "deny", "git *": "allow", "head *": "allow"}})
    assert output(agent, "git log --format=%s 2>&1 | head -n 1") == "Scratch\n"


def test_what_cannot_be_parsed_asks(agent):
    refusal(agent, "touch a\necho 'unclosed")
    assert not (agent.project / "a").exists()


@pytest.mark.parametrize("command", ["CI=1 git tag v1", "timeout 5 \\git tag v1", "sh -c 'env git tag v1'"])
def test_a_denial_sees_through_disguises_even_with_auto(agent, command):
    agent.configure(permission={"bash": {"git *": "deny"}})
    assert "git *" in refusal(agent, command, "--auto")
    assert agent.git("tag") == ""


def test_a_redirect_is_judged_as_an_edit(agent):
    agent.configure(permission={"edit": {"README.md": "deny"}})
    assert "README.md" in refusal(agent, "echo a > README.md", "--auto")
    assert "$F" in refusal(agent, "F=README.md; echo a > $F")
    assert agent.read("README.md") == "# Scratch project\n"


@pytest.mark.parametrize("command", ["echo a > link/new", "cat link/file", "touch ../outside/new"])
def test_leaving_the_project_asks_about_the_resolved_path(agent, outside, command):
    assert str(outside) in refusal(agent, command)
    assert not (outside / "new").exists()


def test_a_workdir_outside_asks_unless_a_rule_allows_it(agent, outside):
    assert str(outside) in refusal(agent, "ls", workdir="link")
    agent.configure(permission={"external_directory": {f"{outside}/*": "allow"}})
    assert output(agent, "cat link/file") == "private\n"


def test_secrets_are_not_shown_unasked(agent):
    agent.write(".env", "KEY=hunter2\n")
    assert "hunter2" not in refusal(agent, "cat .env")
    assert output(agent, "cat .env", "--auto") == "KEY=hunter2\n"


def test_ordinary_work_does_not_ask(agent):
    agent.write("build/a.o", "")
    command = f"rm -rf build && date >> README.md && echo ok > {agent.env['TMPDIR']}/x && cat $TMPDIR/x 2>/dev/null"
    assert output(agent, command) == "ok\n"


def test_a_push_asks_until_the_user_allows_it(agent):
    remote = agent.root / "remote.git"
    agent.git("init", "-q", "--bare", str(remote))
    agent.git("remote", "add", "origin", str(remote))
    assert "git push" in refusal(agent, "git push origin main")
    assert agent.git("branch", cwd=remote) == ""
    agent.configure(permission={"bash": {"git push *": "allow"}})
    output(agent, "git push origin main")
    assert "main" in agent.git("branch", cwd=remote)


def test_plan_mode_runs_only_what_reads(agent):
    agent.configure(permission={"bash": "allow"})
    assert output(agent, "git log --format=%s | head -n 1", "--agent", "plan") == "Scratch\n"
    refusal(agent, "touch a", "--agent", "plan")
    refusal(agent, "echo a > a", "--agent", "plan", "--auto")
    assert not (agent.project / "a").exists()


@pytest.mark.parametrize("step", [call("read", filePath="opencode.json"), {"shell": "cat opencode.json"}])
def test_a_projects_config_with_a_key_in_it_is_read_only_with_leave(agent, step):
    def shown(key, *steps):
        agent.write("opencode.json", {"provider": {"p": {"options": {"apiKey": key}}}})
        return key in str([tool.get("output") for tool in agent.run_json(list(steps), code=None).tools])

    assert not shown("sk-0123456789abcdef", call("grep", pattern="apiKey"), step)
    assert shown("{env:SOME_PROVIDERS_KEY}", step) and shown("not-needed", step)
