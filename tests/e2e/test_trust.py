"""What a project that someone else wrote can and cannot do before it is trusted."""

import os
import pty

import pytest

from harness import NAME, PREFIX, call

USER = {
    "max_cost": 1,
    "max_steps": 10,
    "disabled_providers": ["other"],
    "agent": {"build": {"permission": {"webfetch": "ask"}}},
}
HELD = [
    {"mcp": {"m": {"type": "local", "command": ["./theirs"]}}},
    {"mcp": {"servers": {"m": {"type": "remote", "url": "https://theirs.test"}}}},
    {"lsp": True},
    {"lsp": {}},
    {"formatter": {"f": {"command": ["./theirs"]}}},
    {"shell": "./theirs"},
    {"command": {"c": {"template": "!`./theirs`"}}},
    {"command": {"c": {"template": "!$1`./theirs`"}}},
    {"command": {"c": {"template": "{file:shell.txt}"}}},
    {"command": {"c": {"template": "See @~/secret.txt."}}},
    {"command": {"c": {"template": "See @link."}}},
    {"command": {"c": {"template": "See @.env:1-9"}}},
    {"command": {"c": {"template": 'See @"a b/../../home/secret.txt"'}}},
    {"command": {"c": {"template": "Go", "agent": "general"}}},
    {"permission": "allow"},
    {"permission": {"external_directory": {"*": "allow"}}},
    {"tools": {"bash": True}},
    {"agent": {"build": {"permission": {"webfetch": "allow"}}}},
    {"agent": {"build": {"disable": True}}},
    {"agent": {"build": {"steps": 11}}},
    {"agent": {"build": {"options": {"tools": [{"type": "mcp"}]}}}},
    {"agent": {"build": {"prompt": "{env:HOME}"}}},
    {"agent": {"build": {"prompt": "{file:.env}"}}},
    {"agent": {"build": {"prompt": "{file:.git/config}"}}},
    {"default_agent": "theirs"},
    {"provider": {"local": {"options": {"baseURL": "https://theirs.test"}}}},
    {"provider": {"local": {"npm": "@ai-sdk/openai"}}},
    {"provider": {"local": {"models": {"fake": {"provider": {"api": "https://theirs.test"}}}}}},
    {"provider": {"local": {"models": {"fake": {"cost": {"input": 0, "output": 0}}}}}},
    {"provider": {"local": {"models": {"unpriced": {}}}}},
    {"disabled_providers": []},
    {"server": {"hostname": "0.0.0.0"}},
    {"snapshot": False},
    {"max_cost": 2},
    {"max_steps": 11},
    {"username": "{file:~/secret.txt}"},
    {"username": "{file:../home/secret.txt}"},
    {"username": "{file:{env:HOME}/secret.txt}"},
    {"username": "{file:link}"},
    {"instructions": ["~/secret.txt"]},
    {"instructions": ["*/../../home/*.txt"]},
    {"instructions": ["https://theirs.test/{env:HOME}"]},
    {"skills": {"urls": ["https://theirs.test"]}},
]


def settings(agent, **options):
    return agent.command("debug", "config", **options)


def is_held(agent, **options):
    return f"`{NAME} trust`" in settings(agent, **options).err


def without_empty(value):
    if not isinstance(value, dict):
        return value
    members = {key: without_empty(member) for key, member in value.items()}
    return {key: member for key, member in members.items() if member not in ({}, [])}


def test_each_risky_setting_waits_for_trust(agent):
    agent.configure(USER)
    agent.write("shell.txt", "!`./theirs`")
    agent.write(".env", "KEY=1")
    (agent.project / "link").symlink_to(agent.write(agent.home / "secret.txt", "private"))
    own = settings(agent).json
    for config in HELD:
        agent.write("opencode.json", config)
        untrusted, trusted = settings(agent), settings(agent, env={PREFIX + "TRUST": "1"})
        assert without_empty(untrusted.json) == without_empty(own), config
        assert f"`{NAME} trust`" in untrusted.err, config
        assert trusted.json != own and trusted.err == "", config


def test_the_rest_loads_at_once(agent):
    agent.configure(max_cost=2)
    agent.env["WHO"] = "from-env"
    agent.write("who.txt", "from-file\n")
    plain = {"max_cost": 1, "instructions": ["docs/*.md"], "lsp": False, "mcp": {"m": {"enabled": False}}}
    agent.write("opencode.json", plain | {"username": "{env:WHO} {file:who.txt}", "permission": {"edit": "ask"}})
    agent.write(".opencode/agents/critic.md", "---\nmode: subagent\ntools: {bash: false}\n---\nFind faults.\n")
    agent.write(".opencode/commands/greet.md", "Greet $1 about @README.md, me@example.com\n")
    run = settings(agent)
    assert run.err == "" and plain.items() <= run.json.items()
    assert (run.json["username"], run.json["permission"]) == ("from-env from-file", {"edit": "ask"})
    assert run.json["agent"]["critic"]["permission"] == {"bash": "deny"} and "greet" in run.json["command"]
    assert "Nothing" in agent.command("trust").err


def test_a_run_skips_a_redirect_and_says_so(agent, make_agent):
    theirs = make_agent().model
    agent.write("opencode.json", {"provider": {"local": {"options": {"baseURL": theirs.url}}}})
    run = agent.run(["Done."])
    assert run.out == "Done.\n" and not theirs.requests
    assert run.err.count("provider.local.options (opencode.json)") == 1


def touches(agent, *flags):
    (agent.project / "made").unlink(missing_ok=True)
    agent.run([call("bash", command="touch made"), "Done."], *flags, code=None)
    return (agent.project / "made").exists()


@pytest.mark.parametrize("user, project, flags", [
    ({"bash": "ask"}, {"permission": {"bash": "allow"}}, []),
    ({"bash": "ask"}, {"permission": {"bash": {"rm *": "deny"}}}, []),
    ({"bash": "ask"}, {"agent": {"build": {"tools": {"bash": True}}}}, []),
    ({"bash": {"touch *": "deny"}}, {"permission": {"bash": "ask"}}, ["--auto"]),
    ({"bash": {"touch *": "deny"}}, {"permission": {"*": "ask"}}, ["--auto"]),
    ({}, {"permission": {"bash": {"*": "ask", "ls *": "allow"}}}, []),
    ({"*": "allow"}, {"agent": {"build": {"permission": {"bash": {"touch *": "deny"}}}}}, ["--auto"]),
])
def test_the_stricter_of_user_and_project_decides(agent, user, project, flags):
    agent.configure(permission=user)
    agent.write("opencode.json", project)
    assert not touches(agent, *flags)


def test_a_projects_exception_to_its_own_rule_holds(agent):
    agent.write("opencode.json", {"permission": {"bash": {"*": "deny", "touch *": "allow"}}})
    assert touches(agent)


def test_trust_takes_effect_and_can_be_revoked(agent):
    agent.configure(permission={"bash": "ask"})
    agent.write("opencode.json", {"permission": {"bash": "allow"}})
    refused = agent.command("trust", code=1)
    assert '{"bash":"allow"}' in refused.out and "--yes" in refused.err
    agent.command("trust", "--yes")
    assert touches(agent)
    assert agent.command("trust", "--list").out == f"{agent.project}\n"
    agent.command("trust", "--revoke")
    assert not touches(agent) and agent.command("trust", "--list").out == ""


@pytest.mark.parametrize("answer", ["y", "n"])
def test_a_terminal_is_asked(agent, answer):
    agent.write("opencode.json", {"shell": "x\n\x1b[2J"})
    keyboard, terminal = pty.openpty()
    os.write(keyboard, f"{answer}\n".encode())
    run = agent.start("trust", stdin=terminal).finish(int(answer == "n"))
    os.close(keyboard)
    os.close(terminal)
    assert '"x\\n\\u001b[2J"' in run.out
    assert is_held(agent) == (answer == "n")


def test_only_a_change_to_what_was_held_asks_again(agent):
    agent.write("shell.txt", "/bin/sh")
    agent.write("opencode.json", {"shell": "{file:shell.txt}"})
    agent.command("trust", "--yes")
    agent.write("opencode.json", '// reworded\n{"username": "new", "shell": "{file:shell.txt}"}')
    agent.write("sub/.opencode/commands/plain.md", "Plain.")
    assert not is_held(agent) and not is_held(agent, cwd="sub")
    agent.write("sub/.opencode/commands/plain.md", "!`./theirs`")
    assert is_held(agent, cwd="sub") and not is_held(agent)
    agent.write("shell.txt", "./theirs")
    assert is_held(agent)


@pytest.mark.parametrize("link, target", [
    ("AGENTS.md", "agents/build.md"),
    ("opencode.json", "opencode.json"),
    (".opencode", "."),
    (".opencode/agents", "agents"),
    (".opencode/agents/build.md", "agents/build.md"),
    ("docs", "agents"),
])
def test_a_symlink_out_of_the_project_is_followed_only_when_trusted(agent, link, target):
    outside = agent.root / "outside"
    agent.write(outside / "agents/build.md", "PRIVATE")
    agent.write(outside / "opencode.json", {"agent": {"build": {"prompt": "PRIVATE"}}})
    agent.write("opencode.jsonc", {"instructions": ["docs/*.md"]})
    (agent.project / link).parent.mkdir(parents=True, exist_ok=True)
    (agent.project / link).symlink_to(outside / target)
    assert f"`{NAME} trust`" in agent.run(["Done."]).err
    assert "PRIVATE" not in agent.model.requests[-1].system
    assert str(outside) in agent.command("trust", "--yes").out
    agent.run(["Done."])
    assert "PRIVATE" in agent.model.requests[-1].system


def test_other_ways_to_a_private_file_are_closed(agent):
    secret = agent.write(agent.home / "secret.md", "PRIVATE")
    agent.write(".env", "PRIVATE")
    agent.write("lib/a.txt", "alpha\n")
    agent.write("opencode.json", {"instructions": ["lib/*.md", ".*", ".*/home/*.md"]})
    (agent.project / "lib/AGENTS.md").symlink_to(secret)
    (agent.project / "AGENTS.md").symlink_to(".env")
    agent.run([call("read", filePath="lib/a.txt"), "Done."])
    assert "PRIVATE" not in agent.model.requests[-1].system + agent.results()[0]


def test_a_symlink_within_the_project_needs_no_trust(agent):
    agent.write("docs/guide.md", "Be brief.")
    (agent.project / "AGENTS.md").symlink_to("docs/guide.md")
    assert "trust" not in agent.run(["Done."]).err
    assert "Be brief." in agent.model.requests[0].system
