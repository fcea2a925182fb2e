"""Files as people save them: each form gives the clean file's result, or a message that names the cause."""

import json

import pytest

from harness import call

NBSP = "\u00a0"
NOTE = "---\ndescription: Caf\u00e9\n---\nOne caf\u00e9.\nTwo.\n"


@pytest.mark.parametrize("indent", [NBSP * 2, "\t"])
def test_an_agents_rules_hold_however_they_are_indented(agent, indent):
    agent.write(agent.config_dir / "agents/mine.md", f"---\npermission:\n{indent}bash: deny\n---\nBe brief.\n")
    agent.run(["Fine."], "--agent", "mine")
    assert "bash" not in agent.model.requests[0].tools


def test_a_config_may_be_indented_with_no_break_spaces(agent):
    agent.write("opencode.json", f'{{\n{NBSP}"permission":{NBSP}{{"bash": "deny"}}\n}}')
    agent.run(["Fine."])
    assert "bash" not in agent.model.requests[0].tools


def test_instructions_may_have_an_upper_case_extension_and_old_line_ends(agent):
    agent.write("CLAUDE.MD", "One.\rTwo.\r")
    agent.run(["Fine."])
    assert "One.\nTwo." in agent.model.requests[0].system


def test_each_file_in_another_encoding_is_named(agent):
    files = ["AGENTS.md", ".opencode/skills/s/SKILL.md", ".opencode/commands/c.md"]
    for encoding, cause in (("cp1252", ":2: a character is not UTF-8"), ("utf-16", "UTF-16")):
        for name in files:
            agent.write(name, NOTE.encode(encoding))
        warnings = agent.run(["Fine."]).err.splitlines()
        assert all(any(name in line and cause in line for line in warnings) for name in files)
    assert "UTF-16" in agent.run([], input=NOTE.encode("utf-16"), code=1).err


@pytest.mark.parametrize(
    "content, cause", [("{}".encode("utf-16"), "UTF-16"), ("```\n{}\n```", "code fence"), ("{\u201ca", "curly quote")]
)
def test_a_config_that_is_no_json_is_refused_with_the_cause(agent, content, cause):
    agent.write("opencode.json", content)
    assert cause in agent.run([], code=1).err


def test_an_export_may_have_comments_and_trailing_commas(agent, make_agent):
    agent.run(["Fine."])
    other = make_agent()
    other.command("import", other.write("s.json", f"// kept\n{json.dumps(agent.export())[:-1]},}}"))
    assert other.parts("text")[-1]["text"] == "Fine."


def test_an_edit_finds_accents_that_are_stored_apart(agent):
    agent.write("a.txt", "cafe\u0301\nold\n")
    edit = call("edit", filePath="a.txt", oldString="caf\u00e9\nold", newString="caf\u00e9\nnew")
    agent.run([call("read", filePath="a.txt"), edit])
    assert agent.read("a.txt") == "cafe\u0301\nnew\n"
