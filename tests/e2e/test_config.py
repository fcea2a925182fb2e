"""Config files: their order, their faults, placeholders, Markdown agents and instruction files."""

import json
import os

import pytest

from harness import PREFIX, call


@pytest.fixture(autouse=True)
def trusted(agent):
    agent.env[PREFIX + "TRUST"] = "1"


def merged(agent, **options):
    return agent.command("debug", "config", **options)


def test_later_sources_win(agent):
    sources = [
        agent.config_dir / "config.json",
        agent.config_dir / "opencode.json",
        agent.root / "named.json",
        "opencode.json",
        "opencode.jsonc",
        "sub/opencode.json",
        "sub/.opencode/opencode.json",
        ".opencode/opencode.json",
        agent.root / "folder/opencode.json",
    ]
    for number, source in enumerate(sources):
        agent.write(source, {"username": str(number), "instructions": [f"{number}.md", "all.md"]})
    agent.env |= {"OPENCODE_CONFIG": str(sources[2]), "OPENCODE_CONFIG_DIR": str(sources[-1].parent)}
    agent.env["OPENCODE_CONFIG_CONTENT"] = '{"instructions": ["9.md"], "permission": {"bash": "ask"}}'
    agent.env["OPENCODE_PERMISSION"] = '{"bash": "deny"}'
    config = merged(agent, cwd="sub").json
    assert config["instructions"] == ["0.md", "all.md"] + [f"{number}.md" for number in range(1, 10)]
    assert (config["username"], config["permission"]) == ("8", {"bash": "deny"})
    without = {"OPENCODE_CONFIG_DIR": None, "OPENCODE_DISABLE_PROJECT_CONFIG": "1"}
    assert merged(agent, env=without).json["username"] == "2"


def test_opencodes_own_global_files_are_not_read(agent):
    for folder in (".config/opencode", ".opencode"):
        agent.write(agent.home / folder / "opencode.json", {"username": "theirs"})
    assert "username" not in merged(agent).json
    assert "username" not in merged(agent, cwd=agent.home).json


def test_merging_keeps_the_order_of_rules_and_replaces_lists(agent):
    agent.configure(permission={"edit": "ask", "bash": "ask", "read": "ask"}, disabled_providers=["a"])
    rules = {"bash": {"ls *": "allow"}, "edit": "deny"}
    agent.write("opencode.json", {"permission": rules, "disabled_providers": ["b"]})
    config = merged(agent).json
    assert json.dumps(config["permission"]) == '{"edit": "deny", "bash": {"*": "ask", "ls *": "allow"}, "read": "ask"}'
    assert config["disabled_providers"] == ["b"]


def test_old_and_version_2_spellings_are_translated(agent):
    agent.write("opencode.json", {
        "tools": {"write": False, "bash": False},
        "permission": {"bash": "ask"},
        "mode": {"old": {"maxSteps": 3, "reasoningEffort": "low", "permission": "deny"}},
        "agents": {"new": {"system": "v2", "disabled": True, "model": "a/b#high"}},
        "agent": {"new": {"prompt": "v1"}},
        "snapshots": False,
        "skills": ["here", "https://skills.test/"],
        "mcp": {"servers": {"m": {"disabled": True}}},
        "compaction": {"keep": {"tokens": 5}, "buffer": 6},
    })
    run = merged(agent)
    config = run.json
    assert run.err == ""
    assert config["permission"] == {"edit": "deny", "bash": "ask"}
    old = {"steps": 3, "options": {"reasoningEffort": "low"}, "permission": {"*": "deny"}, "mode": "primary"}
    assert config["agent"] == {"new": {"prompt": "v1", "disable": True, "model": "a/b", "variant": "high"}, "old": old}
    assert config["skills"] == {"paths": ["here"], "urls": ["https://skills.test/"]}
    assert (config["snapshot"], config["mcp"]) == (False, {"m": {"enabled": False}})
    assert config["compaction"] == {"reserved": 6, "preserve_recent_tokens": 5}


def test_unknown_keys_warn_once_each_and_the_rest_loads(agent):
    file = agent.write("opencode.json", (
        '\ufeff{ // mine\r\n'
        '  "usernme": "x",\r\n'
        '  "provider": {"local": {"models": {"fake": {\r\n'
        '    "limit": {"contxt": 1,},}}}},\r\n'
        '  "agent": {"build": {"permision": "deny"}},\r\n'
        '  "username": "kept", "model": null, /* done */\r\n'
        '}\r\n'
    ))
    run = merged(agent)
    assert run.json["username"] == "kept"
    assert run.err.splitlines() == [
        f'warning: {file}:2: "usernme" is an unknown key and is ignored; did you mean "username"?',
        f'warning: {file}:4: "provider.local.models.fake.limit.contxt" is an unknown key and is ignored; '
        'did you mean "context"?',
        f'warning: {file}:5: "agent.build.permision" is an unknown key; did you mean "permission"?',
    ]


def test_a_repeated_key_warns(agent):
    agent.write("opencode.json", '{"permission": {"bash": "deny"},\n"permission": {"edit": "deny"}}')
    run = merged(agent)
    assert run.json["permission"] == {"edit": "deny"}
    assert ':2: "permission" is given twice' in run.err


@pytest.mark.parametrize("text, words", [
    ('{\n"permission": {"bash": "deny"}\n"model": "a/b"}', "line 3"),
    ('{\n"permission": {\n"bash": "never"}}', ':3: "permission.bash" must be "allow", "ask" or "deny"'),
    ('{"permission": {"bash": "{env:UNSET}"}}', '"permission.bash" must be'),
    ('{\n"model": 4}', ':2: "model" must be an object or a string, not a number'),
    ('{"permissions": []}', '"permissions" is not supported'),
    ('{"max_steps": 1.5}', '"max_steps" must be a whole number'),
    ('{"max_cost": 0}', '"max_cost" must be above 0'),
    ('{"username": "{file:gone.txt}"}', "gone.txt"),
    ('{"permission": {env:HOME}}', "outside quotes"),
    ("[]", "must be an object"),
    (b"\xff\xfe{\x00}\x00", "UTF-16"),
    pytest.param({"permission": {f"t{n}": "deny" for n in range(2001)}}, "more than 2000", id="wide"),
    pytest.param(" " * 2_000_000, "opencode.json", id="huge"),
])
def test_a_broken_config_stops_the_run(agent, text, words):
    file = agent.write("opencode.json", text)
    run = agent.run([], code=1)
    assert str(file) in run.err and words in run.err
    assert not agent.model.requests


@pytest.mark.parametrize("make", [os.mkdir, os.mkfifo, lambda path: os.symlink("gone", path)])
def test_an_unreadable_config_stops_the_run(agent, make):
    make(agent.project / "opencode.json")
    assert "opencode.json" in agent.run([], code=1).err
    assert not agent.model.requests


def test_plugins_and_sharing_get_one_warning(agent):
    agent.configure(plugin=["a", ["b", {}]], share="auto")
    agent.write(".opencode/plugins/c.js", "")
    (line,) = merged(agent).err.splitlines()
    assert all(word in line for word in ("not supported", '"plugin"', '"share"', ".opencode/plugins"))


def test_placeholders_arrive_intact_and_the_file_is_untouched(agent):
    awkward = 'say "hi", \\n\\ \n{file:/etc/hostname} $& é'
    agent.env |= {"VALUE": awkward, "STEPS": "7"}
    agent.write("conf/text.txt", f"\ufeff{awkward}\n")
    text = '{"username": "{env:VALUE}|{env:UNSET}|{file:conf/text.txt}", "max_steps": {env:STEPS}} // {file:gone}'
    agent.write("opencode.json", text)
    before = sorted(agent.config_dir.iterdir())
    config = merged(agent).json
    assert (config["username"], config["max_steps"]) == (f"{awkward}||{awkward}", 7)
    assert agent.read("opencode.json") == text and sorted(agent.config_dir.iterdir()) == before


def test_no_secret_is_shown(agent):
    agent.env["TOKEN"] = "SECRET-from-env"
    agent.configure_provider(apiKey="SECRET-key", headers={"X-Any": "SECRET-header"})
    agent.configure(username="{env:TOKEN}", mcp={
        "a": {"type": "local", "command": ["x", "--api-key", "SECRET-1", "--token=SECRET-2", "{env:TOKEN}"],
              "environment": {"ANY": "SECRET-3"}},
        "b": {"type": "remote", "url": "https://me:SECRET-4@h.test/mcp?k=SECRET-5",
              "headers": {"Authorization": "{env:TOKEN}"}, "oauth": {"clientSecret": "SECRET-6"}},
    })
    run = merged(agent)
    assert "SECRET" not in run.out and "@h.test/mcp?k=" in run.out


def test_markdown_agents_and_commands_load(agent):
    agent.write(".opencode/agents/team/critic.md", (
        "\ufeff---\r\ndescription: Use when: asked\r\ntemperature: 0.2\r\ntools:\r\n  write: false\r\n---\r\n"
        "Find\r\nfaults {env:HOME}.\r\n"
    ))
    agent.write(agent.config_dir / "command/greet.md", "Hello $1\n")
    run = merged(agent)
    critic = {"description": "Use when: asked", "temperature": 0.2, "prompt": "Find\nfaults {env:HOME}."}
    assert run.json["agent"] == {"team/critic": critic | {"permission": {"edit": "deny"}}}
    assert run.json["command"] == {"greet": {"template": "Hello $1"}}
    assert run.err == ""


def test_a_malformed_agent_is_skipped_with_its_place(agent):
    agent.write(".opencode/agent/good.md", "Fine.")
    agent.write(".opencode/agent/syntax.md", "---\nmode: all\n\tbad: 1\n---\n")
    agent.write(".opencode/agent/type.md", "---\nmode: all\ntemperature: warm\n---\n")
    run = merged(agent)
    syntax, kind = run.err.splitlines()
    assert list(run.json["agent"]) == ["good"]
    assert "syntax.md: line 3" in syntax and 'type.md:3: "temperature" must be a number' in kind


def test_an_agent_never_runs_without_the_rules_in_its_malformed_file(agent):
    agent.write(".opencode/agent/build.md", "---\npermission:\n  bash: [deny\n---\n")
    assert "build.md" in agent.run([], code=1).err


def test_an_agents_prompt_reaches_the_model(agent):
    agent.write(".opencode/agents/pirate.md", "---\nmode: primary\n---\nSpeak like a pirate.\n")
    agent.run(["Arr."], "--agent", "pirate")
    assert "Speak like a pirate." in agent.model.requests[0].system


def marks(text):
    return [word[len("MARK-"):] for word in text.split() if word.startswith("MARK-")]


def test_instruction_files_are_sent_in_order(agent):
    agent.write(agent.config_dir / "AGENTS.md", "MARK-global")
    agent.write(agent.home / ".claude/CLAUDE.md", "MARK-unused")
    files = {"AGENTS.md": "root", "sub/AGENTS.md": "sub", "sub/CLAUDE.md": "unused", "rules/b.md": "b"}
    files |= {"rules/a.md": "a", "rules/c.env": "unused", "deep/x/y/z.txt": "deep", "sub/one.md": "one"}
    for path, mark in files.items():
        agent.write(path, f"\ufeffMARK-{mark}\r\n")
    agent.model.pages["/rules.md"] = {"body": "MARK-url"}
    agent.configure(instructions=[f"{agent.model.origin}/rules.md", "rules/*", "deep/**/*.txt", "one.md", "AGENTS.md"])
    agent.run(["Done."], cwd="sub")
    assert marks(agent.model.requests[0].system) == ["global", "root", "sub", "a", "b", "deep", "one", "url"]


def test_claude_files_stand_in(agent):
    agent.write(agent.home / ".claude/CLAUDE.md", "MARK-global")
    agent.write("CLAUDE.md", "MARK-project")
    agent.run(["Done."])
    assert marks(agent.model.requests[-1].system) == ["global", "project"]
    agent.run(["Done."], env={"OPENCODE_DISABLE_CLAUDE_CODE": "1"})
    assert marks(agent.model.requests[-1].system) == []


def test_unusable_instructions_warn_and_the_turn_goes_on(agent):
    agent.write("AGENTS.md", "MARK-big " * 40_000)
    agent.write("binary.md", b"MARK-binary\0")
    agent.configure(instructions=["binary.md", f"{agent.model.origin}/gone.md"])
    run = agent.run(["Done."])
    assert marks(agent.model.requests[0].system) == []
    assert [run.err.count(f"{name} are skipped") for name in ("AGENTS.md", "binary.md", "gone.md")] == [1, 1, 1]


def test_a_subfolders_instructions_come_with_its_first_file(agent):
    agent.write("lib/AGENTS.md", "MARK-lib")
    agent.write("lib/deep/a.txt", "alpha\n")
    agent.run([call("read", filePath="lib/deep/a.txt"), "Done."])
    assert marks(agent.model.requests[0].system) == [] and "MARK-lib" in agent.results()[0]
